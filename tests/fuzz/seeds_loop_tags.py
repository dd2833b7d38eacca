def seeds():
    yield b"TITLE=Field\nLOOPSTART=1000\nLOOPLENGTH=2000"
    yield b"loop_start=0:01.5\nLoop-End=0:00:20"
    yield b"LOOPMS=250"
