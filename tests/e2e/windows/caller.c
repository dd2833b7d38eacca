// A 32-bit Windows program that calls whatever a test tells it to, a line at a time. Numbers are in
// hexadecimal, and each line gets a line in answer.
//
//   find DLL FUNCTION       its address
//   call ADDRESS WORD...    its result
//   write ADDRESS BYTES     the address, which is of new memory if it was 0
//   read ADDRESS SIZE       the bytes
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define WORDS_MAX 8
#define SEPARATORS " \r\n"

static size_t next_number(void) {
	const char *word = strtok(NULL, SEPARATORS);
	return word ? strtoul(word, NULL, 16) : 0;
}

// The callee pops only its own arguments, so the stack is put back afterwards.
static size_t call(size_t address) {
	size_t words[WORDS_MAX], *source = words, count = WORDS_MAX;
	for (int i = 0; i < WORDS_MAX; i++) {
		words[i] = next_number();
	}
	__asm__ volatile("mov %%esp, %%ebx; sub $32, %%esp; mov %%esp, %%edi; rep movsl;"
			 "call *%%eax; mov %%ebx, %%esp"
			 : "+a"(address), "+S"(source), "+c"(count)
			 :
			 : "ebx", "edx", "edi", "memory");
	return address;
}

static BYTE *write_bytes(BYTE *address, const char *text) {
	size_t size = strlen(text) / 2;
	address = address ? address : malloc(size + 1);
	for (size_t i = 0; i < size; i++) {
		address[i] = (BYTE)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
	}
	return address;
}

// NOLINTBEGIN(performance-no-int-to-ptr,clang-analyzer-unix.Malloc): the test owns the addresses
int main(void) {
	static char line[1 << 23];
	while (fgets(line, sizeof(line), stdin)) {
		const char *verb = strtok(line, SEPARATORS);
		if (!strcmp(verb, "find")) {
			HMODULE module = LoadLibraryA(strtok(NULL, SEPARATORS));
			printf("%p", (void *)GetProcAddress(module, strtok(NULL, SEPARATORS)));
		} else if (!strcmp(verb, "call")) {
			printf("%zx", call(next_number()));
		} else if (!strcmp(verb, "write")) {
			BYTE *address = (BYTE *)next_number();
			printf("%p", write_bytes(address, strtok(NULL, SEPARATORS)));
		} else {
			const BYTE *address = (const BYTE *)next_number();
			for (size_t size = next_number(); size; size--) {
				// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): for a crash
				printf("%02x", *address++);
			}
		}
		printf("\n");
		fflush(stdout);
	}
	return 0;
}
// NOLINTEND(performance-no-int-to-ptr,clang-analyzer-unix.Malloc)
