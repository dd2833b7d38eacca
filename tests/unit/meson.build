scene = ['scene.c', 'scene_pages.c']

# NAME: [the sources that test_NAME.c needs besides the daemon's]
unit_tests = {
	'binaural': [],
	'driver': scene,
	'inserts': scene,
	'master': [],
	'mixer': scene,
	'params': [],
	'pending': [],
	'playhead': [],
	'route_ring': [],
	'nearest': [],
	'sofa': [],
}
if get_option('b_sanitize') == 'none'
	unit_tests += {'page_faults': scene, 'realtime': scene}
elif get_option('b_sanitize') == 'thread'
	unit_tests = {'mixer': scene} # the others start no thread
endif

check = dependency('check')
unit_main = static_library('unit_main', 'main.c', dependencies: check)

foreach name, sources : unit_tests
	program = executable(
		'test_' + name,
		['test_@0@.c'.format(name), sources],
		link_with: unit_main,
		dependencies: [check, daemon_core],
	)
	test(name, program, timeout: 600)
endforeach

test('kernels', executable('compare_kernels', 'compare_kernels.c', dependencies: daemon_core))
if host_machine.cpu_family() != 'aarch64' and get_option('b_sanitize') == 'none'
	test('kernels-neon', find_program('compare-neon'), timeout: 600)
endif
