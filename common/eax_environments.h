// The environments of EAX 2.0, in its order and with its figures.
#ifndef FFSND_EAX_ENVIRONMENTS_H
#define FFSND_EAX_ENVIRONMENTS_H

#define EAX_ENVIRONMENT_COUNT 26
#define EAX_ROOM_MB (-1000) // scales all of the wet sound, in every environment
#define EAX_HIGH_HZ 5000.0F // where the figures for high frequencies hold

// Levels are in hundredths of a decibel.
struct eax_environment {
	float decay_ms, high_decay_ratio;
	float high_mb;
	float reflections_mb, reflections_delay_ms; // after the direct sound
	float tail_mb, tail_delay_ms;               // after the first reflection
	float diffusion, size_metres;
};

extern const struct eax_environment eax_environments[EAX_ENVIRONMENT_COUNT];

#endif
