import asyncio

import pytest

from agentspoor.runner.network.resolver import Resolver, read_question

HEADER = b"id\1\0\0\1\0\0\0\0\0\0"
NAME = b"\3WwW\4test\0"
A, AAAA = b"\0\1\0\1", b"\0\x1c\0\1"


class OneHost:
    sinkholes = False

    async def resolves(self, name):
        return name == "www.test"


def answer(question):
    return asyncio.run(Resolver(OneHost()).answer(read_question(HEADER + question)))


def test_a_reply_repeats_the_question_as_it_was_spelled():
    record = b"\xc0\x0c" + A + b"\0\0\1\x2c\0\4" + bytes([198, 19, 0, 1])
    assert answer(NAME + A) == b"id\x81\x80\0\1\0\1\0\0\0\0" + NAME + A + record
    assert answer(NAME + AAAA) == b"id\x81\x80\0\1\0\0\0\0\0\0" + NAME + AAAA
    assert answer(b"\1\xff\0" + A) == b"id\x81\x83\0\1\0\0\0\0\0\0\1\xff\0" + A


def test_damage_around_the_question_does_not_hide_its_name():
    assert read_question(b"id\1\0" + b"\xff" * 8 + NAME + A + b"junk").name == "www.test"


@pytest.mark.parametrize(
    "datagram",
    [
        b"",
        HEADER + NAME + A[:3],
        b"id\x81" + HEADER[3:] + NAME + A,
        HEADER + b"\xc0\x0c" + A,
        HEADER + b"\xc0\x04" + A,
        HEADER + (b"\x3f" + b"a" * 63) * 4 + b"\0" + A,
    ],
    ids=["empty", "torn", "reply", "loop", "pointer", "long"],
)
def test_anything_else_is_no_question(datagram):
    assert read_question(datagram) is None
