from builders.ff8 import program


def seeds():
    yield program(names={3: "003-combat.wav", 5: "dmusic\\005s-battle.sgt"})
