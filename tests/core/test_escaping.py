from agentspoor.core.escaping import visible


def test_controls_and_direction_marks_are_spelled_out():
    assert visible("é\\ \x1b[0m\u202e\udcff\n") == "é\\ \\x1b[0m\\u202e\\udcff\\n"


def test_a_format_chooses_what_passes_and_how_the_rest_reads():
    assert visible("a\n\t", keep="\n") == "a\n\\t"
    assert visible("a\xa0\0", harmless=lambda c: c != "\0", spell=lambda _: "?") == "a\xa0?"
