"""The search for a scorecard, as a problem for the generation loop.

It goes in rounds of a few generations. Each round fills one place on the card. Once the card is
full, each round polishes it: one rule is taken out, and the search tries to better it.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np

from pixrex.arrays import Floats, Json
from pixrex.evolution.lineage import Edit, Edits, Segments
from pixrex.evolution.problem import Individual, Landscape
from pixrex.evolution.randomness import RandomStream
from pixrex.rules.budget import Budget
from pixrex.rules.card import Card
from pixrex.rules.draft import Draft
from pixrex.rules.fitness import Vacancy, rule_fitness
from pixrex.rules.genomes import RuleGenomes, edits_between
from pixrex.rules.points import rough_points
from pixrex.rules.rounds import Round
from pixrex.rules.rule import Box, Rule
from pixrex.settings.common import RunSettings
from pixrex.settings.rules import RuleSettings
from pixrex.settings.schedule import ADOPT, INJECT, Change

_FINALISTS = 2  # for an incumbent's place; an empty place goes to the fittest
_ATTEMPTS = 10  # at a rule that this round has not seen


class RuleProblem:
    """Evolves rules, and gathers a card of them."""

    objective = staticmethod(rule_fitness)

    def __init__(self, start: Draft, budget: Budget, settings: RuleSettings) -> None:
        self.draft = start  # as it stood when this round began
        self.settings = settings
        self.rounds_done = 0
        binary = start.examples.binary
        self.genomes = RuleGenomes(binary.shape, settings.scans, binary.thresholds)
        self._budget = budget
        self._empty_places = settings.rules - len(start.rules)  # at the start
        self._loss: float | None = None  # if the latest generation ended a round
        self._survivors: list[Rule] = []  # of the last round
        self.pinned: list[Rule] = []
        self._polished: list[Rule] = []  # since all rules last had their turn
        self._seen: dict[Rule, None] = {}  # in this round, so that no evaluation is wasted

    @property
    def context(self) -> Vacancy:
        return Vacancy(self.round.gain, self.settings.length_penalty, self.settings.jobs)

    @property
    def planned_generations(self) -> int:
        polish = self._budget.polish if self.settings.polish is None else self.settings.polish
        return max((self._empty_places + polish) * self._budget.round_generations - 1, 0)

    @property
    def progress(self) -> float | None:
        return None if self._loss is None else -self._loss

    def founders(self) -> list[Rule]:
        incumbent = self.round.incumbent
        return list(dict.fromkeys([*([incumbent] if incumbent else []), *self._survivors]))

    def niche(self, genome: Rule) -> Hashable:
        return self.genomes.niche(genome)

    def initialize(self, random: RandomStream) -> Rule:
        return self._unseen(None, random)

    def cross(
        self, mother: Rule, father: Rule, random: RandomStream
    ) -> Sequence[tuple[Rule, Segments]]:
        return self.genomes.cross(mother, father)

    def mutate(self, genome: Rule, random: RandomStream) -> tuple[Rule, Edits]:
        if self.settings.method == "blind":
            return self.initialize(random), (Edit("started afresh"),)
        mutant = self._unseen(genome, random)
        return mutant, edits_between(genome, mutant)

    def behaviours(self, genomes: Sequence[Rule]) -> Floats:
        answers = self.round.gain.images.answer(genomes)
        centred: Floats = answers - answers.mean(axis=1, keepdims=True)
        return centred

    def observe(self, population: Sequence[Individual[Rule]], generation: int) -> Landscape:
        self._loss = None
        if (generation + 1) % self._budget.round_generations:
            return Landscape.SAME
        self._end_round([member.genome for member in population], [m.fitness for m in population])
        return Landscape.NEW

    def apply(self, change: Change, settings: RunSettings) -> list[Rule]:
        self.settings = cast(RuleSettings, settings)
        if change.name == ADOPT:
            self._adopt(self.read_rule(change.value))
        return [self.read_rule(change.value)] if change.name == INJECT else []

    def read_rule(self, written: str) -> Rule:
        """Read a rule as `str` writes it, and raise if it cannot be put to these images."""
        binary = self.draft.examples.binary
        usual = Rule.usual(binary.shape, self.settings.scans[0], binary.thresholds)
        rule = Rule.read(written, usual)
        rule.check(binary.shape, binary.thresholds)
        return rule

    def result(self, population: Sequence[Individual[Rule]]) -> Draft:
        """The card. If the search ended early, its empty places go to the best rules at hand."""
        draft, sample = self.draft, self._budget.sample
        random = RandomStream(self.settings.seed + 2**32)
        for _ in range(self._empty_places - self.rounds_done):
            if len(draft.rules) < self.settings.rules:
                contest = Round(draft, None, sample, self._rng(len(draft.rules)))
                rules = [member.genome for member in population]
                rules += [self.genomes.initialize(random) for _ in range(len(rules) or 100)]
                draft = contest.decide([rules[contest.gain(rules).argmax()]])
        return draft

    def details(self) -> Json:
        return self.card_so_far.as_json()

    def encode(self, genome: Rule) -> Any:
        return genome

    def decode(self, encoded: Any) -> Rule:
        regex, scan, box, threshold = encoded
        return Rule(regex, scan, Box(*box), threshold)

    def state(self) -> Json:
        return {
            "rounds_done": self.rounds_done,
            "rules": list(self.draft.rules),
            "weights": self.draft.weights.tolist(),
            "survivors": list(self._survivors),
            "pinned": list(self.pinned),
            "polished": list(self._polished),
            "seen": list(self._seen),
        }

    def restore(self, state: Json, settings: RunSettings) -> None:
        rules, self._survivors, self.pinned, self._polished, seen = (
            list(map(self.decode, state[key]))
            for key in ("rules", "survivors", "pinned", "polished", "seen")
        )
        self.settings = cast(RuleSettings, settings)
        self.rounds_done, self._seen = state["rounds_done"], dict.fromkeys(seen)
        self._revise(Draft.of(self.draft.examples, rules, np.array(state["weights"])))

    @cached_property
    def card_so_far(self) -> Card:
        return Card(self.draft.rules, rough_points(self.draft.weights))

    @cached_property
    def round(self) -> Round:
        """The round under way. It follows from the state alone, so a resume finds it again."""
        incumbent = None
        if len(self.draft.rules) >= self.settings.rules:
            waiting = self._unpinned(self.draft, self._polished) or self._unpinned(self.draft)
            incumbent = waiting[0] if waiting else self.draft.rules[0]
        return Round(self.draft, incumbent, self._budget.sample, self._rng(self.rounds_done))

    def _end_round(self, rules: list[Rule], fitnesses: list[float]) -> None:
        contest, best_of_niches = self.round, dict[Hashable, Rule]()
        for place in np.argsort(np.negative(fitnesses), kind="stable"):
            if rules[place] not in self.draft.rules:
                best_of_niches.setdefault(self.niche(rules[place]), rules[place])
        best = list(best_of_niches.values())
        finalists = best[: _FINALISTS if contest.incumbent else 1]
        draft = contest.decide([] if contest.incumbent in self.pinned else finalists)
        if contest.incumbent:
            if contest.incumbent in self._polished:
                self._polished = []
            self._polished += [contest.incumbent, *set(draft.rules) - set(self.draft.rules)]
        self._survivors, self._loss = best[: self.settings.elite], contest.loss
        self._seen = dict.fromkeys([*self._survivors, *draft.rules])
        self.rounds_done += 1
        self._revise(draft)

    def _adopt(self, rule: Rule) -> None:
        """Put a rule on the card for good. On a full card the least useful makes way."""
        draft = self.draft
        if rule not in draft.rules:
            if len(draft.rules) >= self.settings.rules:
                draft = draft.minus((self._unpinned(draft) or self.pinned)[0])
            draft = draft.plus(rule)
        self.pinned = [each for each in dict.fromkeys([*self.pinned, rule]) if each in draft.rules]
        self._revise(draft)

    def _unpinned(self, draft: Draft, but: Sequence[Rule] = ()) -> list[Rule]:
        """The least useful first."""
        excluded = {*self.pinned, *but}
        return [rule for rule in draft.by_weight() if rule not in excluded]

    def _revise(self, draft: Draft) -> None:
        self.draft = draft
        for outdated in ("round", "card_so_far"):
            vars(self).pop(outdated, None)

    def _unseen(self, parent: Rule | None, random: RandomStream) -> Rule:
        """A rule that is new to this round: a mutant while one can be found, or else any."""
        for source in [parent] * _ATTEMPTS + [None] * _ATTEMPTS:
            rule = (
                self.genomes.mutate(source, random) if source else self.genomes.initialize(random)
            )
            if rule not in self._seen:
                break
        self._seen[rule] = None
        return rule

    def _rng(self, number: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, 1, number])
