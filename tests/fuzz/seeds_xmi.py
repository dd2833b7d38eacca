from builders.scores import control, end, metre, program, tempo, xmi, xmi_form, xmi_note


def seeds():
    loops = [control(0, 116, 0), control(5, 116, 2), xmi_note(5, 200), control(9, 117, 127),
             control(9, 120, 1), control(12, 119, 3), control(20, 117, 127), end(300)]
    yield xmi(loops, [tempo(0, 100), metre(0, 3), program(0, 5), xmi_note(0, 0)])
    yield xmi_form(loops)
