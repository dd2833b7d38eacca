// The COM object that is IDirectSound and IDirectSound8.
#ifndef FFSND_DSOUND_DIRECT_SOUND_H
#define FFSND_DSOUND_DIRECT_SOUND_H

#include "compat/dsound/api.h"

// The object still needs its Initialize(). That of DirectSound 8 is stricter about 3D buffers.
HRESULT direct_sound_create(bool is_version8, const GUID *iid, void **created);

#endif
