// The effect objects that SetFX() puts on a buffer. They are made and handed out, so that a game
// can set them up, but no sound passes through them.
#ifndef FFSND_DSOUND_EFFECTS_H
#define FFSND_DSOUND_EFFECTS_H

#include "compat/dsound/wave_format.h"

struct effects {
	struct effect *items;
	DWORD count;
};

// `results` may be NULL. After a failure, `effects` is empty.
HRESULT effects_create(struct effects *effects, const DSEFFECTDESC *descriptions, DWORD count,
		       const struct wave_format *format, DWORD *results);
void effects_finish(struct effects *effects);
// The effect with this index among those of the class.
HRESULT effects_query(const struct effects *effects, const GUID *class, DWORD index,
		      const GUID *iid, void **object);

#endif
