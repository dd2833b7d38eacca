SCRIPT = r"""# A scene.
sound load laser "sounds/a laser.raw" --raw format=u8,rate=11025 --loop-start 0x10
ffsndctl voice play laser --voice 7 --position -1,0,2 --loop --pan-law=balance
wait 500ms
voice set 7 --speakers FL=1,RR:0.5 --paused false \
    --ramp-ms 1e3
voice stop --slots [0,1] --slots 2
music play --stems a.ogg,'b c.ogg' --no-loop --on bar --json
wait 0.5 s
ff8 music-play --akao song.akao
output set --disabled FC,LFE --trim-db '{"FL": -3}'
call sound.load '{"sound": "x", "data": [82, 73, 255]}'
batch '[["music.play", {"stems": ["~/a.ogg"]}], ["batch", {"calls": []}]]'
play ./song\ 1.xmi --sequence 1 -- # once
"""


def seeds():
    yield from (line.encode() for line in SCRIPT.splitlines())
    yield SCRIPT.encode()
    yield SCRIPT.replace("\n", "\r\n").encode("utf-8-sig")
    yield "voice play \u201ca b\u201d \u2013gain 1".encode()
