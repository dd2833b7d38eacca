// Makes the OpenAL calls that openal.py sends, on whichever libopenal.so.1 the loader finds.
//
// A call is the function's number and its count of arguments, and then for each a number, a size
// and that many bytes; numbers are doubles. With bytes the argument points to them, and they are
// sent back after the result. A result that is a string is its size, or -1, and its bytes.
#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARGUMENTS_MAX 8
#define NUMBER(i) numbers[i]
#define POINTER(i) (bytes[i] ? bytes[i] : (void *)(uintptr_t)numbers[i])

static double numbers[ARGUMENTS_MAX];
static void *bytes[ARGUMENTS_MAX];

static void take(void *data, size_t size) {
	if (fread(data, 1, size, stdin) != size) {
		exit(EXIT_SUCCESS);
	}
}

static double take_number(void) {
	double number;
	take(&number, sizeof(number));
	return number;
}

static void give_number(double number) {
	fwrite(&number, sizeof(number), 1, stdout);
}

static void give_text(const char *text) {
	give_number(text ? (double)strlen(text) : -1);
	fputs(text ? text : "", stdout);
}

// openal.py writes it from the headers.
void call(int function);

int main(void) {
	for (;;) {
		int function = (int)take_number(), count = (int)take_number();
		size_t sizes[ARGUMENTS_MAX];
		for (int i = 0; i < count; i++) {
			numbers[i] = take_number();
			sizes[i] = (size_t)take_number();
			bytes[i] = sizes[i] ? malloc(sizes[i]) : NULL;
			if (sizes[i]) {
				take(bytes[i], sizes[i]);
			}
		}
		call(function);
		for (int i = 0; i < count; i++) {
			if (sizes[i]) {
				fwrite(bytes[i], 1, sizes[i], stdout);
			}
			free(bytes[i]);
		}
		fflush(stdout);
	}
}
