"""A shop's placements and experiments, as their events leave them."""

from hashlib import blake2b

from msgspec import Struct

from whyso import limits
from whyso.errors import InvalidError, nearest, shown
from whyso.events import Arm, DeletePlacement, EndExperiment, Experiment, Placement, PlacementEvent

EXPERIMENTS_KEPT = 50


class ExperimentRun(Struct):
    """An experiment, with when it ran, in Unix milliseconds."""

    experiment: Experiment
    started: int
    ended: int | None = None

    def arm_of(self, user_id: str) -> Arm:
        """The arm that an id falls in, by a hash that is independent from one experiment to the next."""
        arms = self.experiment.arms
        digest = blake2b(f"{self.experiment.name}\0{user_id}".encode(), digest_size=6).digest()
        point = int.from_bytes(digest) / 2**48 * sum(arms.values())
        for arm in sorted(arms):
            if (point := point - arms[arm]) < 0:
                break
        return arm


class Placements(Struct):
    by_name: dict[str, Placement] = {}
    experiments: dict[str, ExperimentRun] = {}
    """Oldest first. Only the last can be running."""

    @property
    def running(self) -> ExperimentRun | None:
        latest = next(reversed(self.experiments.values()), None)
        return latest if latest and latest.ended is None else None

    def check(self, event: PlacementEvent) -> None:
        """Raises InvalidError for an event that cannot take effect. A copy of one that did is no fault."""
        if isinstance(event, Placement) and len(self.by_name.keys() | {event.name}) > limits.PLACEMENTS:
            raise InvalidError(f"a site has at most {limits.PLACEMENTS} placements: delete one first")
        if isinstance(event, DeletePlacement | EndExperiment):
            # One that is unlike any may be a retry, or may follow an event that has yet to be applied.
            names = self.by_name if isinstance(event, DeletePlacement) else self.experiments
            if event.name not in names and (close := nearest(event.name, names)):
                raise InvalidError(
                    f"name is {shown(event.name)}, which does not exist: did you mean {close}?"
                )
        run = self.experiments.get(event.name) if isinstance(event, Experiment) else None
        if run and (run.experiment != event or run.ended is not None):
            raise InvalidError(
                f"the experiment {shown(event.name)} exists, and keeps its report: give a new name"
            )

    def apply(self, event: PlacementEvent, time: int) -> bool:
        """Whether anything changed."""
        try:
            self.check(event)
        except InvalidError:
            return False
        running = self.running
        match event:
            case Placement():
                is_new = self.by_name.get(event.name) != event
                self.by_name[event.name] = event
                return is_new
            case DeletePlacement():
                return self.by_name.pop(event.name, None) is not None
            case EndExperiment() if running and running.experiment.name == event.name:
                running.ended = time
            case Experiment() if event.name not in self.experiments:
                if running:
                    running.ended = time
                self.experiments = dict(
                    [*self.experiments.items(), (event.name, ExperimentRun(event, time))][-EXPERIMENTS_KEPT:]
                )
            case _:
                return False
        return True
