"""Emits each document under the SHA-256 of its text."""

import hashlib
import json
import sys

for line in sys.stdin:
    text: str = json.loads(line)["text"]
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    print(digest, line, sep="\t", end="")
