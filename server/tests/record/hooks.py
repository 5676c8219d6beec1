"""Lets schemathesis's requests to join succeed. Its own overrides would add `invite` to every body."""

import os

import schemathesis


@schemathesis.hook
def before_call(context, case, kwargs):
    if isinstance(case.body, dict) and isinstance(case.body.get("invite"), str):
        case.body = {**case.body, "invite": os.environ["INVITE"]}
