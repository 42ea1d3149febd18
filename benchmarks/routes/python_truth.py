"""Asks Django or Flask for its routes, and traces which of them a suite requests.

Run it at the top of a checkout, with the project's own Python:

    python python_truth.py django TRUTH.json [TEST_LABEL...]        (with DJANGO_SETTINGS_MODULE set)
    python python_truth.py MODULE:APP TRUTH.json [TEST_MODULE...]
"""

import importlib
import inspect
import json
import os
import re
import sys
import unittest

sys.path[0] = os.getcwd()
VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE")
SAMPLES = ("7", "sample", "0f8fad5b-d9cb-469f-a165-70867728950e", "0" * 40)
traced = []


def own_path(path):
    relative = os.path.relpath(path)
    return None if relative.startswith((".", "<")) or "site-packages" in relative else relative


def handler(definition):
    definition = inspect.unwrap(definition)
    path = own_path(inspect.getsourcefile(definition))
    return path and {"path": path, "name": definition.__name__}


def note(found):
    """Records a request's handler with the stretches of the project's test code that are running."""
    stack, frame = [], sys._getframe()
    while frame:
        path = own_path(frame.f_code.co_filename)
        if path and "test" in path:
            lines, first = inspect.getsourcelines(frame.f_code)
            stack.append([path, first, first + len(lines) - 1])
        frame = frame.f_back
    if found and stack and {**found, "stack": stack} not in traced:
        traced.append({**found, "stack": stack})


def django_handler(view, method):
    class_ = getattr(view, "view_class", None) or getattr(view, "cls", None)
    if not class_:
        return handler(view if inspect.isroutine(view) else type(view))
    actions = getattr(view, "actions", None)
    function = getattr(class_, actions.get(method.lower(), "") if actions else method.lower(), None)
    return function and (handler(function) or handler(class_))


def django_requests(patterns, prefix=""):
    from django.utils.regex_helper import normalize

    for each in patterns:
        regex = prefix + each.pattern.regex.pattern.lstrip("^")
        if hasattr(each, "url_patterns"):
            yield from django_requests(each.url_patterns, regex)
            continue
        spelling, names = normalize(regex)[0]
        paths = (spelling % {it: "json" if it == "format" else sample for it in names} for sample in SAMPLES)
        yield from [f"/{path}" for path in paths if re.match(regex, path)][:1]


def django(labels):
    import django
    from django.core.handlers.base import BaseHandler
    from django.core.management import call_command
    from django.urls import get_resolver, resolve

    django.setup()
    for path in dict.fromkeys(django_requests(get_resolver().url_patterns)):
        view = resolve(path).func
        for method in VERBS if hasattr(view, "view_class") or hasattr(view, "cls") else ["GET"]:
            yield f"{method} {path}", django_handler(view, method)
    original = BaseHandler.resolve_request

    def resolve_request(self, request):
        match = original(self, request)
        note(django_handler(match.func, request.method))
        return match

    BaseHandler.resolve_request = resolve_request
    try:
        call_command("test", *labels) if labels else None
    except SystemExit:
        print("Some tests failed.", file=sys.stderr)


def flask(app_name, labels):
    import flask

    module, _, name = app_name.partition(":")
    app = getattr(importlib.import_module(module), name)
    for rule in app.url_map.iter_rules():
        path = re.sub(r"<[^>]*>", "7", rule.rule)
        for method in sorted(rule.methods & set(VERBS)):
            yield f"{method} {path}", handler(app.view_functions[app.url_map.bind("").match(path, method)[0]])

    def started(sender):
        view = sender.view_functions.get(flask.request.endpoint)
        note(view and handler(view))

    flask.request_started.connect(started)
    unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromNames(labels))


if __name__ == "__main__":
    framework, output, *tests = sys.argv[1:]
    answers = django(tests) if framework == "django" else flask(framework, tests)
    routes = [{"request": request, **found} for request, found in answers if found]
    with open(output, "w") as file:
        json.dump({"routes": routes, "traced": traced}, file)
