"""Secrets that open nothing. They are put together here, so that no file holds a token-shaped string."""

import random
import string


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKEN = "gh" + "p_" + noise(36)
PASSWORD = "marma" + "lade"
KEY_LINES = [noise(64 + number)[number:] for number in range(12)]


def key_block(lines=KEY_LINES):
    edge = "-----{} RSA PRIVATE" + " KEY-----"
    return "\n".join([edge.format("BEGIN"), *lines, edge.format("END")])
