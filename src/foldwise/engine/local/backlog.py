"""The jobs of one run that lanes take from, and how many threads each job gets."""

from collections import deque
from threading import Event, Lock
from time import perf_counter

from foldwise.shortcuts import Job

_PATIENCE = 0.1  # the share of a job's time for which the last wave waits for the other lanes' cores


class Backlog:
    def __init__(self, jobs: list[Job], lanes: int, cores: int) -> None:
        self.waiting, self.lanes, self.cores = deque(jobs), lanes, cores
        self.cores_a_lane = cores // lanes
        self.total = self.unfinished = len(jobs)
        self.last_wave = len(jobs) % lanes or lanes
        self.began, self.lock = perf_counter(), Lock()
        self.drained = Event()  # every job has been taken
        self.cleared = Event()  # only the last wave is unfinished
        self.closed = Event()  # every job is finished, or the run is given up

    def take(self, most: int) -> tuple[list[Job], int]:
        """The next jobs and their threads. Those of a last wave that leaves lanes idle get their cores."""
        with self.lock:
            left = len(self.waiting)
            wave = self.last_wave if left <= self.last_wave else self.lanes
            jobs = [self.waiting.popleft() for _ in range(min(most, max(1, left // (2 * self.lanes)), left))]
            if not self.waiting:
                self.drained.set()
        if jobs and wave < self.lanes:
            # Threads that spin on a core still in use cost more than they gain.
            each = (perf_counter() - self.began) / (self.total // self.lanes)
            wave = wave if self.cleared.wait(_PATIENCE * each) else self.lanes
        return jobs, self.cores // wave

    def give_back(self, jobs: list[Job]) -> None:
        with self.lock:
            if not self.closed.is_set():
                self.waiting.extendleft(reversed(jobs))

    def finish_one(self) -> None:
        with self.lock:
            self.unfinished -= 1
            if self.unfinished <= self.last_wave:
                self.cleared.set()
            if not self.unfinished:
                self.closed.set()

    def close(self) -> None:
        with self.lock:
            self.waiting.clear()
            self.drained.set()
            self.closed.set()

    def forecast(self) -> float:
        """The seconds that the whole run will take, if the job in hand were to end just now."""
        return (perf_counter() - self.began) * self.total / (self.total - self.unfinished + 1)
