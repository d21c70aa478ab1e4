import signal
import threading
import time
from types import SimpleNamespace

from tfwatch.daemon.signals import caught_signals, obey


def test_a_signal_that_reaches_another_thread_is_obeyed():
    stop, obeyed = threading.Event(), []

    def receive(caught):
        time.sleep(0.2)  # Until the main thread is waiting.
        signal.pthread_kill(threading.get_ident(), signal.SIGTERM)
        obeyed.append(stop.wait(10))
        caught.put(signal.SIGTERM)  # So that a failure does not hang.

    with caught_signals() as caught:
        (other := threading.Thread(target=receive, args=[caught])).start()
        obey(caught, SimpleNamespace(), stop)
        other.join()
    assert obeyed == [True]
