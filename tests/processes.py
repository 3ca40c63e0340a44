"""Finds and kills the processes that a test has started. Any of them may end at any moment."""

from contextlib import suppress

import psutil


def descendants(pid=None):
    return set(psutil.Process(pid).children(recursive=True))


def ask_each(processes, question):
    """The answer for each process that has not ended."""
    answers = {}
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            answers[process] = question(process)
    return answers


def with_command(text, processes):
    """The processes whose command line holds the text."""
    return [
        it for it, words in ask_each(processes, psutil.Process.cmdline).items() if text in " ".join(words)
    ]


def kill_all(processes):
    """Kill the processes, and return those that were still there. One's end may take others with it."""
    return list(ask_each(processes, psutil.Process.kill))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def living(processes):
    # The method notices a reused id, and the function a zombie.
    return [it for it in processes if it.is_running() and is_running(it.pid)]
