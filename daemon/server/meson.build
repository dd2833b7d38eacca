daemon_sources += files(
	'hrtf_store.c',
	'self_test.c',
	'setting.c',
	'setting_calls.c',
	'speaker_choice.c',
	'speaker_plan.c',
)
daemon_dependencies += protocol
