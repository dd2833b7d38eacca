// What the DLL exports. Whatever is not playback goes to the dsound.dll that this one displaced,
// and so does everything in a program that `ffsndctl launch` did not start.
#include <initguid.h>

#include "common/util.h"
#include "common/wine.h"
#include "compat/dsound/client.h"
#include "compat/dsound/direct_sound.h"

#include <olectl.h>

#define DEVICE_NAME "ffsnd"
#define DEFAULT_NAME "Primary Sound Driver"

// For when Wine has no sound device.
DEFINE_GUID(own_device, 0x6f1d3c52, 0x9b47, 0x4e0a, 0x8d, 0x21, 0x66, 0x66, 0x73, 0x6e, 0x64, 0x01);

// By this `launch` tells the DLL from any other.
__attribute__((used)) static const char signature[] = DSOUND_SIGNATURE;

static void *find_displaced(const char *function) {
	WCHAR path[MAX_PATH + sizeof("\\" DSOUND_DISPLACED)] = {0};
	GetSystemDirectoryW(path, MAX_PATH);
	lstrcatW(path, L"\\" DSOUND_DISPLACED);
	static HMODULE module;
	module = module ? module : LoadLibraryW(path);
	return module ? (void *)GetProcAddress(module, function) : NULL;
}

#define PASS_ON(function, ...) \
	({ \
		__typeof__(function) *displaced = find_displaced(#function); \
		displaced ? displaced(__VA_ARGS__) : DSERR_NODRIVER; \
	})

static bool is_launched(void) {
	return GetEnvironmentVariableA(RELAY_VARIABLE, NULL, 0) > 1;
}

static HRESULT create(bool is_version8, const GUID *guid, void **created, IUnknown *outer) {
	if (!created) {
		return DSERR_INVALIDPARAM;
	}
	*created = NULL;
	HRESULT result = outer ? DSERR_NOAGGREGATION
			       : direct_sound_create(is_version8, &IID_IDirectSound, created);
	IDirectSound *object = *created;
	if (object && FAILED(result = IDirectSound_Initialize(object, guid))) {
		IDirectSound_Release(object);
		*created = NULL;
	}
	return result;
}

// The names of the parameters are our own.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
HRESULT WINAPI DirectSoundCreate(const GUID *guid, IDirectSound **created, IUnknown *outer) {
	return is_launched() ? create(false, guid, (void **)created, outer)
			     : PASS_ON(DirectSoundCreate, guid, created, outer);
}

HRESULT WINAPI DirectSoundCreate8(const GUID *guid, IDirectSound8 **created, IUnknown *outer) {
	return is_launched() ? create(true, guid, (void **)created, outer)
			     : PASS_ON(DirectSoundCreate8, guid, created, outer);
}

// The one device has the GUID of Wine's default, so that what a game saves also serves without
// ffsnd, and agrees with Windows' other sound APIs.
static GUID device_guid(void) {
	GUID guid;
	return SUCCEEDED(PASS_ON(GetDeviceID, &DSDEVID_DefaultPlayback, &guid)) ? guid : own_device;
}

HRESULT WINAPI GetDeviceID(const GUID *alias, GUID *guid) {
	if (!is_launched() || !alias || !guid ||
	    !(IsEqualGUID(alias, &DSDEVID_DefaultPlayback) ||
	      IsEqualGUID(alias, &DSDEVID_DefaultVoicePlayback) ||
	      IsEqualGUID(alias, &own_device))) {
		return PASS_ON(GetDeviceID, alias, guid);
	}
	*guid = device_guid();
	return DS_OK;
}

// Games keep the pointer to the GUID.
static GUID *listed_guid(void) {
	static GUID guid;
	guid = device_guid();
	return &guid;
}

HRESULT WINAPI DirectSoundEnumerateA(LPDSENUMCALLBACKA callback, void *context) {
	if (!is_launched()) {
		return PASS_ON(DirectSoundEnumerateA, callback, context);
	}
	if (callback && callback(NULL, DEFAULT_NAME, "", context)) {
		callback(listed_guid(), DEVICE_NAME, DEVICE_NAME, context);
	}
	return callback ? DS_OK : DSERR_INVALIDPARAM;
}

HRESULT WINAPI DirectSoundEnumerateW(LPDSENUMCALLBACKW callback, void *context) {
	if (!is_launched()) {
		return PASS_ON(DirectSoundEnumerateW, callback, context);
	}
	if (callback && callback(NULL, L"" DEFAULT_NAME, L"", context)) {
		callback(listed_guid(), L"" DEVICE_NAME, L"" DEVICE_NAME, context);
	}
	return callback ? DS_OK : DSERR_INVALIDPARAM;
}

HRESULT WINAPI DirectSoundCaptureCreate(const GUID *guid, IDirectSoundCapture **created,
					IUnknown *outer) {
	return PASS_ON(DirectSoundCaptureCreate, guid, created, outer);
}

HRESULT WINAPI DirectSoundCaptureCreate8(const GUID *guid, IDirectSoundCapture8 **created,
					 IUnknown *outer) {
	return PASS_ON(DirectSoundCaptureCreate8, guid, created, outer);
}

HRESULT WINAPI DirectSoundCaptureEnumerateA(LPDSENUMCALLBACKA callback, void *context) {
	return PASS_ON(DirectSoundCaptureEnumerateA, callback, context);
}

HRESULT WINAPI DirectSoundCaptureEnumerateW(LPDSENUMCALLBACKW callback, void *context) {
	return PASS_ON(DirectSoundCaptureEnumerateW, callback, context);
}

HRESULT WINAPI DirectSoundFullDuplexCreate(const GUID *input, const GUID *output,
					   const DSCBUFFERDESC *input_description,
					   const DSBUFFERDESC *output_description, HWND window,
					   DWORD level, IDirectSoundFullDuplex **created,
					   IDirectSoundCaptureBuffer8 **input_buffer,
					   IDirectSoundBuffer8 **output_buffer, IUnknown *outer) {
	return PASS_ON(DirectSoundFullDuplexCreate, input, output, input_description,
		       output_description, window, level, created, input_buffer, output_buffer,
		       outer);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The two class factories are static, so their references are not counted.
struct factory {
	IClassFactory self;
	const GUID *class;
};

static HRESULT WINAPI factory_query(IClassFactory *self, REFIID iid, void **found) {
	if (!found || !iid) {
		return DSERR_INVALIDPARAM;
	}
	bool is_known = IsEqualGUID(iid, &IID_IUnknown) || IsEqualGUID(iid, &IID_IClassFactory);
	*found = is_known ? self : NULL;
	return is_known ? DS_OK : E_NOINTERFACE;
}

static ULONG WINAPI factory_count(IClassFactory *self) {
	(void)self;
	return 1;
}

static HRESULT WINAPI factory_create(IClassFactory *self, IUnknown *outer, REFIID iid,
				     void **created) {
	if (!created) {
		return DSERR_INVALIDPARAM;
	}
	*created = NULL;
	bool is_version8 = ((struct factory *)self)->class == &CLSID_DirectSound8;
	return outer ? DSERR_NOAGGREGATION : direct_sound_create(is_version8, iid, created);
}

static HRESULT WINAPI factory_lock(IClassFactory *self, BOOL locks) {
	(void)self, (void)locks;
	return DS_OK;
}

HRESULT WINAPI DllGetClassObject(REFCLSID class, REFIID iid, void **found) {
	static const IClassFactoryVtbl methods = {factory_query, factory_count, factory_count,
						  factory_create, factory_lock};
	static struct factory factories[] = {{{&methods}, &CLSID_DirectSound},
					     {{&methods}, &CLSID_DirectSound8}};
	for (size_t i = 0; class && is_launched() && i < COUNT_OF(factories); i++) {
		if (IsEqualGUID(class, factories[i].class)) {
			return factory_query(&factories[i].self, iid, found);
		}
	}
	return class ? PASS_ON(DllGetClassObject, class, iid, found) : DSERR_INVALIDPARAM;
}

HRESULT WINAPI DllCanUnloadNow(void) {
	return S_FALSE;
}

HRESULT WINAPI DllRegisterServer(void) {
	return PASS_ON(DllRegisterServer);
}

HRESULT WINAPI DllUnregisterServer(void) {
	return PASS_ON(DllUnregisterServer);
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved);

// The DLL stays loaded, since its thread never ends.
BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved) {
	(void)reserved;
	if (reason == DLL_PROCESS_ATTACH) {
		GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN |
					   GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
				   (const WCHAR *)module, &module);
		client_init();
	}
	return TRUE;
}
