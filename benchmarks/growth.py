"""What a run that repeats the last one adds to the database, with ten open phantoms."""

from benchmarks.measure import bar
from tests.support.plans import Recorder, change
from tfwatch.config.home import Home
from tfwatch.storage.database import Database

PHANTOMS = [change(f"thing.stamp[{number}]", unknown=["size"], index=number) for number in range(10)]


def run(cli):
    home = Home(cli.home)
    database = Database.open(None, home)
    recorder = Recorder(home, database)

    def size_after(runs):
        recorder.plan(*PHANTOMS, times=runs, seconds=61.5)
        database.close()  # Folds the write-ahead log into the file.
        return home.database.stat().st_size

    before, after = size_after(10), size_after(1000)
    assert [(each.verdict, each.streak) for each in recorder.findings().values()] == [("phantom", 1010)] * 10
    bar("bytes a run", (after - before) / 1000, 200)
