"""The commands in a shell script, as far as reading it can tell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

TOKEN = re.compile(
    r"""(?P<space>[ \t]+|\\\n)
    |(?P<arithmetic>\$?\(\([^()\n]*\)\))
    |<<-?[ \t]*["'\\]?(?P<document>\w+)["']?
    |(?P<redirection><<<|&>>?|[<>]+[&|]?)(?!\()
    |(?P<opening>[$<>]?\()
    |(?P<ending>;;&?|[;&|\n])
    |'(?P<literal>[^']*)'?
    |\\(?P<escaped>.)
    |\$\{?(?P<variable>\w+)\}?
    |(?P<text>[^\s"'`$\\()<>;&|]+|.)""",
    re.VERBOSE | re.DOTALL,
)
QUOTED_TOKEN = re.compile(
    r"""(?P<opening>\$\((?!\())|\\(?P<escaped>.)|\$\{?(?P<variable>\w+)\}?|(?P<text>[^"`$\\]+|.)""", re.DOTALL
)
LINE = re.compile(r"[^\n]*")
ASSIGNMENT = re.compile(r"(\w+)\+?=(.*)", re.DOTALL)
BEFORE_A_COMMAND = {"!", "{", "if", "then", "elif", "else", "do", "while", "until"}
STARTERS = {"command", "env", "eval", "exec", "nice", "nohup", "setsid", "stdbuf", "time", "timeout", "xargs"}
LONGEST_VALUE = 200


@dataclass
class _Level:
    """The script, or a part of it in parentheses or backticks."""

    closer: str = ""
    is_array: bool = False
    words: list[str] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    quoted: bool = False
    redirected: bool = False
    in_pattern: bool = False

    def end_word(self) -> None:
        if self.pieces:
            word, self.pieces = "".join(self.pieces), []
            if not self.redirected and (self.words or word not in BEFORE_A_COMMAND):
                self.words.append(word)
            self.redirected = False
            if self.words == ["esac"]:
                self.in_pattern = False
            elif len(self.words) == 3 and self.words[::2] == ["case", "in"]:
                self.words, self.in_pattern = [], True

    def end_command(self) -> list[str]:
        self.end_word()
        words, self.words = self.words, []
        return [] if self.in_pattern or self.is_array else words


def _after_documents(script: str, position: int, ends: list[str]) -> int:
    for end in ends:
        while position < len(script) and (line := LINE.match(script, position)):
            position = line.end() + 1
            if line[0].strip() == end:
                break
    return position


def _word_lists(script: str, variables: dict[str, str]) -> Iterator[list[str]]:
    """A function's definition comes as `function NAME`."""
    levels, documents, position = [_Level()], list[str](), 0
    while token := (QUOTED_TOKEN if levels[-1].quoted else TOKEN).match(script, position):
        level, kind, position = levels[-1], token.lastgroup or "", token.end()
        text = token[kind]
        mark = text if kind == "text" else ""
        if mark == '"':
            level.quoted = not level.quoted
            level.pieces.append("")
        elif mark.startswith("#") and not level.pieces:
            position = end if (end := script.find("\n", position)) >= 0 else len(script)
        elif mark == ")" and level.in_pattern and not level.quoted:
            level.end_command()
            level.in_pattern = False
        elif mark and mark == level.closer and not level.quoted:
            yield levels.pop().end_command()
        elif text == "(" and kind == "opening" and script.startswith(")", position):
            yield ["function", *level.end_command()[-1:]]
            position += 1
        elif kind == "opening" or mark == "`":
            if text != "(":
                level.pieces.append("$")
            if not level.in_pattern:
                levels.append(_Level(mark or ")", is_array=text == "(" and bool(level.pieces)))
        elif kind == "ending":
            yield level.end_command()
            level.in_pattern |= text.startswith(";;")
            if text == "\n":
                position, documents = _after_documents(script, position, documents), []
        elif kind in ("space", "redirection", "document"):
            level.end_word()
            level.redirected |= kind == "redirection"
            documents += [text] if kind == "document" else []
        elif kind == "variable":
            first, *others = [variables.get(text, "$")] if level.quoted else variables.get(text, "$").split(" ")
            level.pieces.append(first)
            for other in others:
                level.end_word()
                level.pieces.append(other)
        else:
            level.pieces.append(text)
    yield from (level.end_command() for level in levels)


def _started(words: list[str]) -> list[str]:
    """Without assignments, and without what only starts the command, as `timeout 5` does."""
    for index, word in enumerate(words):
        if word in ("-v", "-V") and words[index - 1] == "command":
            break
        is_option = index > 0 and (word[:1] in ("-", "$", "%", "{") or word[:1].isdigit())
        if not (is_option or ASSIGNMENT.match(word) or word.rpartition("/")[2] in STARTERS):
            return words[index:]
    return []


def commands_in(script: str) -> list[list[str]]:
    """Each as its words, but for calls of the script's own functions. `$` stands for what only running can tell."""
    variables: dict[str, str] = {}
    commands = []
    for words in _word_lists(script, variables):
        for assignment in filter(None, map(ASSIGNMENT.match, words)):
            variables[assignment[1]] = assignment[2][:LONGEST_VALUE]
        commands.append(_started(words))
    functions = {words[1] for words in commands if words[1:] and words[0] == "function"}
    return [words for words in commands if words and words[0] not in functions]
