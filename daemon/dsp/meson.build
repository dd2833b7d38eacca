# Plain C, built for the host's baseline with the vectoriser on.
kernel_sources = files(
	'convert.c',
	'copies.c',
	'crossover.c',
	'eax.c',
	'eax_block.c',
	'fir_scalar.c',
	'high_shelf.c',
	'hrtf.c',
	'hrtf_design.c',
	'isa.c',
	'kernels_scalar.c',
	'mix.c',
	'sinc.c',
	'spectrum.c',
	'spu.c',
	'spu_presets.c',
)
avx2_sources = files(
	'eax_avx2.c',
	'fir_avx2.c',
	'kernels_avx2.c',
)
avx512_sources = files(
	'eax_avx512.c',
	'fir_avx512.c',
	'kernels_avx512.c',
)
neon_sources = files(
	'kernels_neon.c',
)

if host_machine.cpu_family() == 'aarch64'
	kernel_sources += neon_sources
elif host_machine.cpu_family() == 'x86_64'
	daemon_libraries += static_library(
		'kernels-avx2',
		avx2_sources,
		c_args: ['-O3', '-mavx2', '-mfma'],
		include_directories: [top_include, daemon_include],
	)
	daemon_libraries += static_library(
		'kernels-avx512',
		avx512_sources,
		c_args: ['-O3', '-mavx512f', '-mavx512bw'],
		include_directories: [top_include, daemon_include],
	)
endif
daemon_libraries += static_library(
	'kernels',
	kernel_sources,
	c_args: '-O3',
	include_directories: [top_include, daemon_include],
)
