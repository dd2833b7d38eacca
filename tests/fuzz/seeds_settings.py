def seeds():
    yield b'[output]\nlayout = 5.1 # pod\ndevice = "a \\"b\\""\ndisabled = RL, rr\nupmix: on\n'
    yield b"\xef\xbb\xbf[ Trim-dB ]\r\nFL = -1.5\r\n[volume]\r\nmusic = 0.33333334 ; low\r\n"
    yield b"voices = 64\ndaemon.log_file = '~/log'\nhrtf = ears.sofa\n"
