"""What OpenNLP and CoNLL files share: they give words, from which a text has to be made."""

from dataclasses import dataclass, field

from synestimate._base.files import File
from synestimate.text.corpora.documents import Document, Mention


@dataclass
class DocumentBuilder:
    """Joins words by spaces, and sentences by line breaks."""

    file: File
    documents: list[Document] = field(default_factory=list)
    _parts: list[str] = field(default_factory=list)
    _size: int = 0
    _mentions: list[Mention] = field(default_factory=list)
    _open: tuple[int, int, str, int] | None = None

    @property
    def open_type(self) -> str | None:
        return self._open[2] if self._open else None

    def add_word(self, word: str) -> None:
        self._parts += [word, " "]
        self._size += len(word) + 1

    def open_mention(self, type: str, line: int) -> None:
        self._open = (len(self._parts), self._size, type, line)

    def close_mention(self) -> str:
        """The text of the mention that was open, if one was."""
        if not self._open:
            return ""
        (first, start, type, line), self._open = self._open, None
        text = "".join(self._parts[first:-1])
        self._mentions.append(
            Mention(text, ((start, self._size - 1),), type, (), str(self.file), line)
        )
        return text

    def end_sentence(self) -> None:
        self.close_mention()
        if self._parts:
            self._parts[-1] = "\n"

    def end_document(self) -> None:
        self.end_sentence()
        if self._parts:
            name = f"{self.file.stem}-{len(self.documents) + 1}"
            self.documents.append(Document(name, "".join(self._parts), tuple(self._mentions)))
        self._parts, self._size, self._mentions = [], 0, []
