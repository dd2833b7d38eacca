// peer_vorbis FILE: decodes it to floats with libvorbisfile, without a pause, and prints the CPU
// time that took as a share of the file's length.
#define OV_EXCLUDE_STATIC_CALLBACKS
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vorbis/vorbisfile.h>

#define READ_FRAMES 4096

int main(int argc, char **argv) {
	OggVorbis_File file;
	if (argc != 2 || ov_fopen(argv[1], &file) != 0) {
		errx(2, "expected a Vorbis file");
	}
	clock_t start = clock();
	float **planes = NULL;
	ogg_int64_t frames = 0;
	for (long got; (got = ov_read_float(&file, &planes, READ_FRAMES, NULL)) > 0;) {
		frames += got;
	}
	double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
	if (frames != ov_pcm_total(&file, -1)) {
		errx(EXIT_FAILURE, "cannot decode %s", argv[1]);
	}
	printf("%f\n", seconds / ov_time_total(&file, -1));
	ov_clear(&file);
	return EXIT_SUCCESS;
}
