#include "compat/dsound/effects.h"

#include <mediaobj.h>
#include <stdlib.h>
#include <uuids.h>

#include "compat/common/log.h"

struct effect {
	GUID class;
	IMediaObject *object;
};

static HRESULT effect_create(struct effect *effect, const struct wave_format *format) {
	WAVEFORMATEX plain = format->given.Format;
	plain.wFormatTag = format->is_float ? WAVE_FORMAT_IEEE_FLOAT : WAVE_FORMAT_PCM;
	plain.cbSize = 0;
	DMO_MEDIA_TYPE type = {
		.majortype = MEDIATYPE_Audio,
		.subtype = format->is_float ? MEDIASUBTYPE_IEEE_FLOAT : MEDIASUBTYPE_PCM,
		.bFixedSizeSamples = TRUE,
		.lSampleSize = format->frame_size,
		.formattype = FORMAT_WaveFormatEx,
		.cbFormat = sizeof(plain),
		.pbFormat = (BYTE *)&plain,
	};
	HRESULT result = CoCreateInstance(&effect->class, NULL, CLSCTX_INPROC_SERVER,
					  &IID_IMediaObject, (void **)&effect->object);
	if (SUCCEEDED(result)) {
		result = IMediaObject_SetInputType(effect->object, 0, &type, 0);
	}
	return SUCCEEDED(result) ? IMediaObject_SetOutputType(effect->object, 0, &type, 0) : result;
}

HRESULT effects_create(struct effects *effects, const DSEFFECTDESC *descriptions, DWORD count,
		       const struct wave_format *format, DWORD *results) {
	*effects = (struct effects){0};
	if (!count) {
		return DS_OK;
	}
	effects->items = calloc(count, sizeof(*effects->items));
	if (!effects->items) {
		return DSERR_OUTOFMEMORY;
	}
	effects->count = count;
	HRESULT failure = DS_OK;
	for (DWORD i = 0; i < count; i++) {
		effects->items[i].class = descriptions[i].guidDSFXClass;
		HRESULT result = effect_create(&effects->items[i], format);
		failure = FAILED(result) ? result : failure;
		if (results) {
			results[i] = FAILED(result) ? DSFXR_UNKNOWN : DSFXR_PRESENT;
		}
	}
	if (FAILED(failure)) {
		effects_finish(effects);
		return failure;
	}
	for (DWORD i = 0; results && i < count; i++) {
		results[i] = DSFXR_LOCSOFTWARE;
	}
	log_once("DirectSound's effect objects are not heard");
	return DS_OK;
}

void effects_finish(struct effects *effects) {
	for (DWORD i = 0; i < effects->count; i++) {
		if (effects->items[i].object) {
			IMediaObject_Release(effects->items[i].object);
		}
	}
	free(effects->items);
	*effects = (struct effects){0};
}

HRESULT effects_query(const struct effects *effects, const GUID *class, DWORD index,
		      const GUID *iid, void **object) {
	bool is_any = IsEqualGUID(class, &GUID_All_Objects);
	for (DWORD i = 0; i < effects->count; i++) {
		if ((is_any || IsEqualGUID(class, &effects->items[i].class)) && !index--) {
			return IMediaObject_QueryInterface(effects->items[i].object, iid, object);
		}
	}
	return DSERR_OBJECTNOTFOUND;
}
