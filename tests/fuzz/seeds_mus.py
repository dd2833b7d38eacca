from builders.dos import mus, mus_event, mus_note


def seeds():
    yield mus(mus_event(4, 0, 5), mus_event(4, 3, 200, wait=300), mus_note(60, 7, 0, 90),
              mus_event(2, 99), mus_note(36, 1, 9, channel=15), mus_event(3, 11, wait=1))
