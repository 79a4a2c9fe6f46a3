"""Running the self-test in a language's file, under Judge0's default limits."""

import msgspec

from contracts.judge0 import LIMITS, Result, Submission
from contracts.languages import Language
from proxy.judge0.job import Judge
from proxy.programs import archives
from proxy.settings import Settings


async def self_test(judge: Judge, language: Language, settings: Settings) -> Result:
    extra, test = not language.ids, language.self_test
    defaults = settings.of_judge0(extra)
    submission = Submission(
        language_id=0,
        language_name=language.name,
        extra=extra,
        source_code=test.source.encode(),
        additional_files=archives.zipped({"run": test.source.encode()}) if language.kind == "project" else None,
        stdin=test.stdin.encode(),
        expected_output=test.stdout.encode(),
        **{name: getattr(defaults, name) for name in LIMITS},
    )
    memory_limit = min(max(defaults.memory_limit, language.memory_limit_kb or 0), defaults.max_memory_limit)
    return (await judge.judge(msgspec.structs.replace(submission, memory_limit=memory_limit), None, language))[0]
