project(
	'ffsnd',
	'c',
	version: '1.2.0',
	license: 'MIT',
	meson_version: '>=1.0.0',
	default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
warning_flags = [
	'-Wshadow',
	'-Wvla',
	'-Wundef',
	'-Wmissing-prototypes',
	'-Wstrict-prototypes',
	'-Wno-missing-field-initializers',
]
add_project_arguments(
	'-D_GNU_SOURCE',
	'-DFFSND_VERSION="@0@"'.format(meson.project_version()),
	'-fno-math-errno',
	warning_flags,
	language: 'c',
)

top_include = include_directories('.')
libm = cc.find_library('m')
threads = dependency('threads')
msgpack = dependency('msgpack-c', 'msgpack')

subdir('common')
subdir('protocol')
subdir('daemon')
subdir('client-lib')
subdir('compat')
subdir('ffsndctl')
subdir('systemd')
subdir('man')
if get_option('tests')
	subdir('tests')
endif
