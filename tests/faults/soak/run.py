"""Waves of overlapping faults, with a recovery after each."""

import collections
import contextlib
import itertools
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from faults.soak import audit
from faults.soak.faults import FAULTS, Fault, Occasion
from faults.soak.stage import Stage, staged
from faults.soak.subject import Build, Subject
from rig import eventually

RECOVERY_POLLS = 3
_WAVE_SECONDS = 2  # The faults of a wave begin within this time.


def plan(seed: int, count: int, wave_size: int) -> list[Sequence[Fault]]:
    """At least one fault of each kind. The seed fixes the faults, but not how Kafka's threads meet them."""
    dice = random.Random(seed)
    faults = FAULTS + dice.choices(FAULTS, [fault.weight for fault in FAULTS], k=max(0, count - len(FAULTS)))
    dice.shuffle(faults)
    return list(itertools.batched(faults, wave_size, strict=False))


def run(builds: Sequence[Build], waves: Sequence[Sequence[Fault]], seed: int) -> list[Subject]:
    """All builds watch the same cluster. Raises at the first broken rule; recoveries are the caller's to judge."""
    dice = random.Random(seed)
    with staged() as stage, contextlib.ExitStack() as running:
        subjects = [running.enter_context(Subject(build, stage)) for build in builds]
        running.enter_context(_logs_on_failure(subjects))
        stage.wait_healthy()
        for subject in subjects:
            subject.wait_whole()
        with _scraping(subjects) as check_scrapers:
            for number, wave in enumerate(waves, 1):
                names = " ".join(fault.inflict.__name__ for fault in wave)
                print(f"{time.strftime('%T')} wave {number} of {len(waves)}: {names}", flush=True)
                _inflict(wave, stage, subjects, dice)
                _recover(stage, subjects, check_scrapers)
        for subject in subjects:
            subject.check_level()
            subject.check_exit()
    return subjects


@contextlib.contextmanager
def _logs_on_failure(subjects: Sequence[Subject]) -> Iterator[None]:
    try:
        yield
    except Exception:
        for subject in subjects:
            with tempfile.NamedTemporaryFile("w", prefix="lagwatch-soak-", suffix=".log", delete=False) as copy:
                copy.write(subject.log)
            print(f"--- {subject.build.name}'s log is kept in {copy.name}. It ends:\n{subject.log[-2000:]}")
        raise


@contextlib.contextmanager
def _scraping(subjects: Sequence[Subject]) -> Iterator[Callable[[], None]]:
    """Gives a function that raises what a scraper has found."""
    ended = threading.Event()

    def scrape(subject: Subject) -> None:
        while not ended.wait(0.3):
            subject.check_next_page()

    def check() -> None:
        for scraper in scrapers:
            if scraper.done() and (failure := scraper.exception()):
                raise RuntimeError(f"a page broke a rule: {failure}") from failure

    with ThreadPoolExecutor(len(subjects)) as pool:
        scrapers = [pool.submit(scrape, subject) for subject in subjects]
        try:
            yield check
        finally:
            ended.set()
    check()


def _inflict(wave: Sequence[Fault], stage: Stage, subjects: Sequence[Subject], dice: random.Random) -> None:
    turns = collections.defaultdict(list)
    for fault in wave:
        turns[fault.excludes].append((fault, Occasion(stage, subjects, random.Random(dice.random()))))

    def take_turns(faults: Sequence[tuple[Fault, Occasion]]) -> None:
        for fault, occasion in faults:
            time.sleep(occasion.dice.uniform(0, _WAVE_SECONDS / len(faults)))
            fault.inflict(occasion)
            if fault.excludes == "broker":
                stage.wait_for_replicas()  # With two away there would be no quorum.

    with ThreadPoolExecutor(len(turns)) as pool:
        list(pool.map(take_turns, turns.values()))


def _recover(stage: Stage, subjects: Sequence[Subject], check_scrapers: Callable[[], None]) -> None:
    """Counts the polls that begin on a healthy cluster, up to the first whole page."""
    while True:
        layout = stage.wait_healthy()
        with ThreadPoolExecutor(len(subjects)) as pool:
            polls = list(pool.map(lambda subject: _polls_to_recover(stage, subject, check_scrapers), subjects))
        # On a busy machine Kafka may fence a broker unasked, which is a new fault.
        if max(polls) <= RECOVERY_POLLS or stage.layout() == layout:
            break
    for subject, count in zip(subjects, polls, strict=True):
        subject.recoveries.append(count)
        subject.note_usage()


def _polls_to_recover(stage: Stage, subject: Subject, check_scrapers: Callable[[], None]) -> int:
    under_way = subject.check_any_page().polls + 1
    told = set()

    def recovered() -> int:
        check_scrapers()
        page = subject.page
        assert page.polls >= under_way
        missing = audit.shortcomings(page, subject.groups, stage)
        if missing and page.polls - under_way >= RECOVERY_POLLS and page.polls not in told:
            told.add(page.polls)
            print(f"{subject.build.name} after {page.polls - under_way} polls: {missing}", flush=True)
        assert not missing, f"{subject.build.name} has not recovered: {missing}"
        # This also proves that the steps of the clock reach lagwatch.
        clock = time.time() + (stage.clock_offset if subject.build.fake_clock else 0)
        assert abs(page.metrics.value("lagwatch_last_success_timestamp_seconds") - clock) < 600
        return page.polls - under_way

    return eventually(recovered)
