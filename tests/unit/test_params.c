// Every row of protocol/params.h can be written, checked by its method, read back and merged.
#include "protocol/args.h"
#include "protocol/pack.h"
#include "protocol/params.h"
#include "unit.h"

union any_params {
	uint64_t named;
	struct voice_params voice;
	struct listener_params listener;
	struct bus_params bus;
	struct duck_params duck;
	struct reverb_params reverb;
};

static const struct {
	const struct params_type *type;
	const char *method;
} kinds[] = {
	{&voice_params_type, "voice.set"},   {&listener_params_type, "listener.set"},
	{&bus_params_type, "bus.set"},       {&duck_params_type, "bus.duck"},
	{&reverb_params_type, "reverb.set"},
};

// Gives the member a value in its range that is not 0.
static void fill(union any_params *params, const struct param_member *member) {
	const struct param *param = member->param;
	char *place = (char *)params + member->offset;
	if (param->type == PARAM_BOOLEAN || param->type == PARAM_CHOICE) {
		*place = 1;
	} else if (param->type == PARAM_INTEGER) {
		*(unsigned *)place = (unsigned)param->max;
	} else {
		for (size_t i = 0; i < member->size / sizeof(float); i++) {
			((float *)place)[i] =
				(float)(param->max > 1e6 ? 1e6 : param->max) - i / 8.0F;
		}
	}
}

START_TEST(test_each_row_comes_back_alone_and_merges_alone) {
	const struct params_type *type = kinds[_i].type;
	const struct method *method = method_find(kinds[_i].method, strlen(kinds[_i].method));
	struct args_rules rules = {.params = method->params}; // so that no target is required
	for (unsigned index = 0; index < type->count && type->members[index].param; index++) {
		const struct param_member *member = &type->members[index];
		static union any_params sent, got, state;
		uint64_t bit = UINT64_C(1) << index, placed = 0;
		memset(&sent, 0, sizeof(sent));
		memset(&got, 0x55, sizeof(got));
		fill(&sent, member);
		if (type == &voice_params_type && bit & VOICE_PLACINGS) {
			placed = VOICE_PLACEMENT;
			sent.voice.placement = bit == VOICE_POSITION ? PLACED_BY_POSITION
					       : bit == VOICE_PAN    ? PLACED_BY_PAN
								     : PLACED_BY_SPEAKERS;
		}
		sent.named = bit | placed;

		struct pack pack = {0};
		pack_map(&pack, NULL);
		params_pack_as(type, &pack, &sent, sent.named);
		pack_end(&pack);
		struct args args;
		struct fault fault;
		struct wire wire = wire_over(pack_span(&pack));
		ck_assert_msg(args_read(&args, &rules, &wire, &fault), "%s", fault.message);
		ck_assert_uint_eq(args.count, 1);
		params_read_as(type, &got, &args);
		pack_release(&pack);

		memset(&state, 0, sizeof(state));
		params_merge_as(type, &state, &got);
		ck_assert_mem_eq(&state, &sent, sizeof(state));
	}
}
END_TEST

START_TEST(test_only_the_placing_in_force_is_written) {
	struct voice_params voice = voice_defaults;
	params_merge(&voice, (&(struct voice_params){VOICE_POSITION | VOICE_PLACEMENT,
						     .placement = PLACED_BY_POSITION}));
	params_merge(&voice, (&(struct voice_params){VOICE_PAN | VOICE_PLACEMENT, .pan = 0.5F,
						     .placement = PLACED_BY_PAN}));
	struct pack pack = {0};
	pack_map(&pack, NULL);
	params_pack(&pack, &voice, voice.named);
	pack_end(&pack);
	static const char pan_alone[] = "\x81\xa3pan\xcb\x3f\xe0\0\0\0\0\0";
	ck_assert_uint_eq(pack_span(&pack).size, sizeof(pan_alone));
	ck_assert_mem_eq(pack_span(&pack).bytes, pan_alone, sizeof(pan_alone));
	pack_release(&pack);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_loop_test(tests, test_each_row_comes_back_alone_and_merges_alone, 0,
			    COUNT_OF(kinds));
	tcase_add_test(tests, test_only_the_placing_in_force_is_written);
}
