# systemd looks in lib/ only under these two prefixes. Elsewhere it looks in the XDG data folders,
# such as ~/.local/share.
unit_root = get_option('prefix') in ['/usr', '/usr/local'] ? 'lib' : get_option('datadir')
unit_folder = unit_root / 'systemd/user'
daemon_path = get_option('prefix') / get_option('bindir') / 'ffsndd'

configure_file(
	input: 'ffsnd.service.in',
	output: 'ffsnd.service',
	configuration: {'FFSNDD': daemon_path.replace('%', '%%')},
	install_dir: unit_folder,
)
install_data('ffsnd.socket', install_dir: unit_folder)
