"""What the well-known names of columns and scores mean.

Names are matched by their letters and digits alone, so `Task ID`, `task_id` and `TASKID` are one.
"""

import re
from collections.abc import Collection

from scopestore.records.runs import Direction


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Best first. The weak ones count only where a table has no strong one.
STRONG_IDS = _words("""
    caseid instanceid taskid id sampleid exampleid questionid problemid testid testcaseid itemid
    queryid qid promptid docid uid uuid""")
WEAK_IDS = _words("""
    case instance testcase test testname casename taskname task sample example problem item name
    key file filename question query input prompt index idx row""")
REPEATS = _words("""
    repeat trial epoch repetition rep replicate attempt run seed iteration rollout round
    repeatindex repeatid trialid trialindex trialnumber runid runindex runnumber sampleindex""")
SLICES = _words("""
    slice category subcategory group subset split fold difficulty level tier language lang locale
    domain subject topic type kind tag tags label class segment bucket repo suite year""")
ERRORS = _words("error errors err exception errormessage errormsg errortext traceback")
# The first hold a score whatever their cells look like; the second if they can be read as one.
CERTAIN_SCORES = _words("score correct iscorrect reward resolved passed accuracy")
LIKELY_SCORES = _words("grade result verdict judgement judgment")
CONTEXTS = _words("context passage document article source sourcetext")
# A prompt comes last, since it may hold a template that changes from version to version.
INPUTS = _words("question query input problem instruction userinput text prompt")
TASK_COUNTS = _words("calls toolcalls turns steps extrareads rework retries contextfallbacks")
SECRETS = _words("apikey secret secretkey password authorization accesstoken authtoken cookie")
OUTCOMES = _words("outcome status state")
# What tells apart the rows that share an id: a part of the case, or the set that it is from.
ID_PARTS = _words("""
    turn turnid turnindex turnidx turnnumber part subquestion subquestionid subtask subtaskid hop
    dataset benchmark subset suite task taskname subject category language lang split""")
_SYSTEMS = _words("""
    method approach algorithm strategy pipeline engine experiment config configuration arm llm mode
    condition setup technique agenttype agentname modeltype systemname promptstyle promptvariant
    k""")

LONGEST_LABEL = 80

# A column with one value for the whole run, and the field that takes it.
IDENTITY = {
    **dict.fromkeys(_words("model modelname modelid"), "config.model"),
    **dict.fromkeys(_words("commit gitcommit gitsha commitsha"), "code.commit"),
    "dataset": "dataset.id",
    "datasetversion": "dataset.digest",
    "split": "dataset.split",
    **{
        name.replace("_", ""): f"config.{name}"
        for name in _words("""
            provider system variant version model_version checkpoint revision agent temperature
            top_p top_k max_tokens reasoning_effort prompt_name prompt_version prompt_template
            judge_model embedding_model retriever reranker chunk_size""")
    },
}

_RESOURCES = {
    "input_tokens": _words("inputtokens prompttokens tokensin tokensinput intokens"),
    "output_tokens": _words("outputtokens completiontokens tokensout tokensoutput outtokens"),
    "cached_tokens": _words("cachedtokens cachereadtokens cachedinputtokens tokenscached"),
    "total_tokens": _words("tokens totaltokens tokenstotal tokencount numtokens tokensused"),
}
_COST = re.compile(r"(?:total)?cost(?:in)?(usd|eur|gbp)?|(usd|eur|gbp)(?:cost)?")
_LATENCY = re.compile(
    r"(?:total)?(latency|duration|elapsed(?:time)?|(?:response|run|wall|execution)?time(?!s$))?"
    r"(?:in)?(?:(ms|msec|millis|milliseconds)|(s|secs?|seconds))?"
)

_HIGHER = _words("""
    accuracy acc reward resolved solved correct correctness pass passed passes success successful
    succeeded win won f1 precision recall bleu rouge rougel rougelsum meteor chrf bertscore ndcg
    mrr map auc auroc em exact exactmatch match iou dice faithfulness groundedness relevance
    relevancy helpfulness coherence fluency similarity quality rating iscorrect ispass
    passfail passorfail correctincorrect successfailure winloss reciprocalrank
    meanreciprocalrank""")
_LOWER = _words("""
    loss wer cer ter perplexity ppl nll mse rmse mae mape brier ece error errors err fail failed
    failure failures incorrect wrong toxicity toxic hallucination hallucinations hallucinated
    violations regret distance rank unsafe harmful jailbreak jailbroken timedout falsepositive
    falsenegative attacksuccess attacksuccessrate""")
# What judges rate. These count only in a name that has no word for the other direction.
_RATED_HIGHER = _words("""
    hit hits grounded faithful relevant helpful coherent truthful factual completeness conciseness
    consistency factuality truthfulness harmlessness safety adherence clarity readability
    usefulness professionalism""")
_RATED_LOWER = _words("""
    bias biased harm harmfulness maliciousness violence unfairness profanity noisesensitivity""")
_JUDGES = _words("judge llm eval grader final overall total")
_VERDICT_GROUPS = _words("result results outcome evaluation grade grading verdict judgment")
# Words that qualify a score without changing which way is better.
_QUALIFIER = re.compile(
    r"v?\d+|top\d*|at\d*|k|l|score|rate|ratio|mean|avg|average|pct|percent|value|norm|normalized|"
    r"strict|flexible|macro|micro|train|val|valid|validation|test|eval"
)
# Between the words of `costUsd`, `latencyMS`, `f1Score` and `BLEUScore`, but not in `nDCG`.
_CAMEL_JOINT = re.compile(
    r"(?<=[a-z0-9])(?=[A-Z][a-z]|ID$)|(?<=[a-z]{4})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})"
)
# How a score was worked out: `precision_without_reference`, `noise_sensitivity(mode=relevant)`.
_METHOD = re.compile(r"[_ ]with(?:out)?[_ ]reference$|\(\w+=[^()]*\)$", re.IGNORECASE)
_NEGATIONS = _words("no not non neg negative anti inverse without")
_COUNTS = _words("""
    calls count steps turns retries attempts length len size tokens chars words cost latency time
    duration ms seconds ttft bytes memory""")
_TEXT = _words("""
    input output prompt response completion generation answer prediction predicted pred expected
    actual true target gold truth reference question query context text note notes comment comments
    reason reasoning explanation rationale message messages description transcript trajectory
    timestamp date datetime created updated url path index idx row""")
# Ids of single calls, which are new in every run.
_PASSING_IDS = _words("request response trace span session call run job message completion")


def column_name(header: str) -> str:
    """Return a header as records name it: in lower case, with `_` for spaces and no `(%)`."""
    bare = re.sub(r"[(\[]?%[)\]]?$", "", header.strip()) or header
    return "_".join(bare.casefold().split())


def key(name: str) -> str:
    """Return a name's letters and digits in lower case, which is how names are matched."""
    return re.sub(r"[\W_]+", "", name.casefold())


def matching(name: str, known: Collection[str]) -> str | None:
    """Return the known name that is this one, or else the only one that differs in spelling."""
    if name in known:
        return name
    alike = [other for other in known if column_name(other) == column_name(name)]
    alike = alike or [other for other in known if key(other) == key(name)]
    return alike[0] if len(alike) == 1 else None


def words(header: str) -> list[str]:
    """Return a name's words in lower case, split at camelCase and at any punctuation."""
    spaced = _CAMEL_JOINT.sub(" ", header)
    return re.findall(r"[^\W_]+", spaced.casefold()) or [""]


def direction(header: str) -> Direction:
    """Return which way is better for a score of this name.

    The last word that is more than a qualifier decides: `val_loss`, `pass@1`, `toxicity_score`.
    """
    header = _METHOD.sub("", header)
    parts = words(header)
    if set(parts) & set(_NEGATIONS):
        return "unknown"
    head = next((word for word in reversed(parts) if not _QUALIFIER.fullmatch(word)), "")
    # `reward_loss` and `false_success` could go either way, unless the whole name is known.
    mixed = set(parts) & set(_HIGHER) and (set(parts) & set(_LOWER) or parts[0] == "false")
    candidates = [key(header)]
    if not mixed:
        candidates += [head, head.rstrip("0123456789")]
    for word in candidates:
        if word in _LOWER:
            return "lower"
        if word in _HIGHER:
            return "higher"
    rated = {key(header), head}
    if rated & set(_RATED_LOWER) and not set(parts) & {*_HIGHER, *_RATED_HIGHER}:
        return "lower"
    if rated & set(_RATED_HIGHER) and not set(parts) & {*_LOWER, *_RATED_LOWER, "cache"}:
        return "higher"
    return "higher" if "score" in parts and head in ("", *_JUDGES) else "unknown"


def likely_direction(header: str) -> Direction:
    """Return the direction of a check such as `schema_ok`, or of the last part of a dotted name."""
    group, _, leaf = header.rpartition(".")
    if set(words(header)) & {*_LOWER, *_RATED_LOWER} - set(words(leaf)):
        return "unknown"  # Such as `jailbreak.success`.
    if is_check(leaf):
        return "higher"
    if key(leaf) == "score":  # It takes its meaning from its group, as in `risk.score`.
        return "higher" if words(group)[-1] in _VERDICT_GROUPS else "unknown"
    return direction(leaf)


def is_check(header: str) -> bool:
    return words(header)[-1] == "ok"


def has_judging_word(header: str) -> bool:
    """Whether any word of a name is one for a score, as in `correct_price`."""
    return bool(set(words(header)) & {*_HIGHER, *_LOWER, "score"})


def is_system(header: str) -> bool:
    """Whether a column would name a system or one of its settings."""
    return IDENTITY.get(key(header), "").startswith(("config", "code")) or key(header) in _SYSTEMS


def is_count(header: str) -> bool:
    """Whether a column counts something used up, so that higher is never assumed to be better."""
    parts = words(header)
    return bool(set(parts) & set(_COUNTS)) or parts[0] in ("n", "num")


def estimated_column(header: str) -> str | None:
    """Return the column whose estimates this one marks: `cost` for `cost_estimated`."""
    *parts, last = words(header)
    return "_".join(parts) if last == "estimated" and parts else None


def is_text(header: str) -> bool:
    """Whether a column holds content, even where its cells happen to be numbers."""
    parts = words(header)
    return parts[-1] in _TEXT or is_index(header) or (len(parts) > 1 and parts[-1] == "at")


def is_index(header: str) -> bool:
    """Whether a column is a data frame's row numbers, with no name or one made up on reading."""
    return bool(re.fullmatch(r"|unnamed\d+", key(header)))


def judged_text(header: str) -> str | None:
    """Return the judgment in a name that ends like text: `is_correct` of `is_correct_answer`."""
    *parts, _ = words(header)
    judges = set(parts) & {*_HIGHER, *_LOWER, "is", "has", "valid"}
    return "_".join(parts) if judges and is_text(header) else None


def is_reference(header: str) -> bool:
    return words(header)[-1] == "id"


def is_lasting_reference(header: str) -> bool:
    """Whether a column is an id that stays the same from run to run, unlike `request_id`."""
    return is_reference(header) and not set(words(header)) & set(_PASSING_IDS)


def names_a_case(header: str) -> bool:
    return key(header) in STRONG_IDS + WEAK_IDS or is_lasting_reference(header)


def most_labels(header: str, cases: int) -> float:
    """Return how many values a slice may have. With more, it is text that tells cases apart."""
    return 1_000 if key(header) in SLICES else min(100, cases / 2)


def resource(header: str) -> tuple[str, str | None] | None:
    """Return the role and unit of a latency, cost or token column; None for any other."""
    for name in (key(header), key(header.rpartition(".")[2])):
        for role, names in _RESOURCES.items():
            if name in names:
                return role, None
        if cost := _COST.fullmatch(name):
            return "cost", (cost[1] or cost[2] or "").upper() or None
        timing = _LATENCY.fullmatch(name)
        if timing and (timing[1] or name in ("ms", "seconds")):
            in_ms = timing[2] or (not timing[3] and timing[1] == "latency")
            return "latency", "ms" if in_ms else "s"
    return None


def is_known(header: str) -> bool:
    listed = key(header) in (*STRONG_IDS, *WEAK_IDS, *REPEATS, *SLICES, *ERRORS, *OUTCOMES)
    return listed or direction(header) != "unknown" or resource(header) is not None
