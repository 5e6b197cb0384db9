"""Evaluates PromQL over partly known samples. Whatever the missing data is, the true result lies within this one."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import promql_parser as ast
import re2

from matcher.risks.samples import ANY, ONE, Range, Sample, Vector, all_of, doubts_of

Metrics = Callable[[str], Vector]
Projection = Callable[[Sample], Sample]

# The parser recurses, and must not be able to overflow the stack.
LONGEST_QUERY = 4000
MOST_PAIRS = 100_000
ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": lambda a, b: a and b and a * b,  # zero times a value without bounds is zero
}
ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
# A snapshot is one moment, which stands for the recent past.
OVER_TIME = ("max_over_time", "min_over_time", "last_over_time")

_QUIET = re2.Options()
_QUIET.log_errors = False


class Unsupported(Exception):
    """The query is beyond this evaluator. The message completes "The condition ..."."""


def evaluate(query: str, metrics: Metrics) -> Vector:
    try:
        return _vector(_parsed(query), metrics)
    except RecursionError:
        raise Unsupported("is nested too deeply") from None


@lru_cache(maxsize=512)
def _parsed(query: str) -> ast.Expr:
    if len(query) > LONGEST_QUERY:
        raise Unsupported("is too long")
    try:
        return ast.parse(query)
    except ValueError:
        raise Unsupported("is not valid PromQL") from None


def _vector(node: ast.Expr, metrics: Metrics) -> Vector:
    """A number is a vector of one sample."""
    match node:
        case ast.NumberLiteral():
            return [Sample({}, Range(node.val, node.val), other_labels="")]
        case ast.ParenExpr():
            return _vector(node.expr, metrics)
        case ast.UnaryExpr():
            return [replace(s, value=Range(-s.value.high, -s.value.low)) for s in _vector(node.expr, metrics)]
        case ast.VectorSelector(name=str(name), offset=None, at=None) if not node.matchers.or_matchers:
            return _selected(metrics(name), node.matchers.matchers, name)
        case ast.Call(args=[ast.MatrixSelector() as series]) if node.func.name in OVER_TIME:
            return _vector(series.vector_selector, metrics)
        case ast.Call() if node.func.name == "label_replace":
            return [_relabelled(s, *(text.val for text in node.args[1:])) for s in _vector(node.args[0], metrics)]
        case ast.AggregateExpr():
            return _aggregated(node, _vector(node.expr, metrics))
        case ast.BinaryExpr():
            return _combined(node, _vector(node.lhs, metrics), _vector(node.rhs, metrics))
    raise Unsupported(f"uses {node.func.name if isinstance(node, ast.Call) else 'a construct'}, which is not evaluated")


def _selected(samples: Vector, matchers: list[ast.Matcher], metric: str) -> Vector:
    pinned = {matcher.name: matcher.value for matcher in matchers if matcher.op == ast.MatchOp.Equal}
    tested = ((sample, all_of(_fits(sample, matcher) for matcher in matchers)) for sample in samples)
    return [
        sample if fits else sample.labelled(pinned).unsure(sample.doubts or [f"every label of {metric}"])
        for sample, fits in tested
        if fits is not False
    ]


def _fits(sample: Sample, matcher: ast.Matcher) -> bool | None:
    value, is_regex = sample.label(matcher.name), matcher.op in (ast.MatchOp.Re, ast.MatchOp.NotRe)
    if value is None and (is_regex or (matcher.name, matcher.value) not in sample.besides):
        return None
    found = _matches(matcher.value, value or "") if is_regex else value == matcher.value
    return found == (matcher.op in (ast.MatchOp.Equal, ast.MatchOp.Re))


def _matches(pattern: str, text: str) -> bool:
    try:
        return bool(re2.fullmatch(pattern, text, _QUIET))
    except re2.error:
        raise Unsupported("has an invalid regular expression") from None


def _relabelled(sample: Sample, label: str, replacement: str, source: str, pattern: str) -> Sample:
    value = sample.label(source) if source else ""
    if value is not None and not _matches(pattern, value):
        return sample
    return sample.labelled({label: None if value is None or "$" in replacement else replacement})


def _aggregated(node: ast.AggregateExpr, samples: Vector) -> Vector:
    name, modifier = str(node.op), node.modifier
    key = _projection(modifier.labels if modifier else [], not modifier or modifier.type == ast.AggModifierType.By)
    picks_one = name in ("topk", "bottomk")
    if picks_one and not (isinstance(node.param, ast.NumberLiteral) and node.param.val == 1):
        raise Unsupported(f"uses {name} with a number other than 1")
    keyed = [(key(sample), sample) for sample in samples]
    groups: Vector = []
    _check_size(samples, samples)
    for group, _ in keyed:
        alike = ((sample, other is group or other.is_like(group)) for other, sample in keyed)
        members = [sample if same else sample.unsure() for sample, same in alike if same is not False]
        value, is_sure = _summary(name, members), any(member.is_sure for member in members)
        found = replace(
            _common(members) if picks_one else group,
            value=value,
            is_sure=is_sure,
            besides=frozenset(),
            doubts=frozenset() if is_sure and value.low == value.high else doubts_of(members),
        )
        if found not in groups:
            groups.append(found)
    return groups


def _summary(name: str, members: Vector) -> Range:
    values, sure = [member.value for member in members], [member.value for member in members if member.is_sure]
    lowest, highest = min(value.low for value in values), max(value.high for value in values)
    if name in ("max", "topk"):
        return Range(max((value.low for value in sure), default=lowest), highest)
    if name in ("min", "bottomk"):
        return Range(lowest, min((value.high for value in sure), default=highest))
    # One sample may stand for several series, so counts and sums are not known.
    return ONE if name == "group" else ANY


def _common(samples: Vector) -> Sample:
    """The labels of whichever of them is picked."""
    values = {name: {sample.label(name) for sample in samples} for one in samples for name in one.labels}
    labels = {name: seen.pop() if len(seen) == 1 else None for name, seen in values.items()}
    return Sample(labels, other_labels="" if all(sample.other_labels == "" for sample in samples) else None)


def _combined(node: ast.BinaryExpr, left: Vector, right: Vector) -> Vector:
    name, modifier = str(node.op), node.modifier
    matching = modifier.matching if modifier else None
    key = _projection(matching.labels, matching.type == ast.LabelModifierType.Include) if matching else _projection()
    _check_size(left, right)
    if name == "or":
        return left + _filtered(right, left, key, wanted=False)
    if name in ("and", "unless"):
        return _filtered(left, right, key, wanted=name == "and")

    has_number = _is_number(node.lhs) or _is_number(node.rhs)
    card = modifier.card if modifier else ast.VectorMatchCardinality.OneToOne
    is_right_kept = _is_number(node.lhs) or card == ast.VectorMatchCardinality.OneToMany
    copied = (modifier.group_labels if modifier else None) or []
    results: Vector = []
    for a, b in ((a, b) for a in left for b in right):
        value, holds = _operated(name, a.value, b.value, is_bool=bool(modifier and modifier.return_bool))
        if (exists := all_of([holds, has_number or key(a).is_like(key(b))])) is False:
            continue
        kept, other = (b, a) if is_right_kept else (a, b)
        if not has_number and card == ast.VectorMatchCardinality.OneToOne:
            kept = key(kept)
        result = replace(
            kept.labelled({label: other.label(label) for label in copied}),
            value=value or (kept if has_number else a).value,
            is_sure=bool(exists) and a.is_sure and b.is_sure,
            doubts=a.doubts | b.doubts,
        )
        results.append(result)
    return results


def _filtered(samples: Vector, others: Vector, key: Projection, *, wanted: bool) -> Vector:
    """The samples that have a partner among the others, or those that have none."""
    kept = []
    for sample in samples:
        alike = ((other, key(sample).is_like(key(other))) for other in others)
        partners = [other if same else other.unsure() for other, same in alike if same is not False]
        if partners and not any(partner.is_sure for partner in partners):
            kept.append(sample.unsure(doubts_of(partners)))
        elif bool(partners) == wanted:
            kept.append(sample)
    return kept


def _operated(name: str, a: Range, b: Range, *, is_bool: bool) -> tuple[Range | None, bool | None]:
    """The new value, if there is one, and whether the sample stays."""
    if name in ARITHMETIC:
        ends = [ARITHMETIC[name](x, y) for x in a for y in b]
        is_bounded = name == "*" or ANY not in (a, b)
        return Range(min(ends), max(ends)) if is_bounded else ANY, True
    if name in ORDERINGS:
        outcomes = {ORDERINGS[name](x, y) for x in a for y in b}
    elif name in ("==", "!="):
        equal = {False} if a.high < b.low or b.high < a.low else {True} if len({*a, *b}) == 1 else {True, False}
        outcomes = {outcome == (name == "==") for outcome in equal}
    else:
        raise Unsupported(f"uses {name}, which is not evaluated")
    if is_bool:
        return Range(min(outcomes), max(outcomes)), True
    return None, outcomes.pop() if len(outcomes) == 1 else None


def _is_number(node: ast.Expr) -> bool:
    if isinstance(node, ast.ParenExpr | ast.UnaryExpr):
        return _is_number(node.expr)
    if isinstance(node, ast.BinaryExpr):
        return _is_number(node.lhs) and _is_number(node.rhs)
    return isinstance(node, ast.NumberLiteral)


def _projection(labels: list[str] | None = None, are_kept: bool = False) -> Projection:
    return lambda sample: sample.only(labels or []) if are_kept else sample.without(labels or [])


def _check_size(left: Vector, right: Vector) -> None:
    if len(left) * len(right) > MOST_PAIRS:
        raise Unsupported("joins too many series")
