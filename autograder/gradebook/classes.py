"""Rename, delete and restore a whole class. Each is one renaming of its folder, so none can be half done."""

from autograder.gradebook import journal
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import CLASSES, DELETED, Classroom, checked_name, class_names_in
from autograder.gradebook.students import unused
from autograder.gradebook.tables import JournalEntry, Setting
from autograder.messages import say
from autograder.model import Refusal

# The keys of a renaming's `JournalEntry.place`.
OLD_NAME, NEW_NAME = "old_class_name", "new_class_name"


def rename_class(gradebook: Gradebook, name: str) -> Classroom:
    """Rename a class, and enter that in its journal."""
    old = gradebook.classroom
    new = _move(old, name)
    with Gradebook(gradebook.course, new).writing() as record:
        # The folder alone names the class. This row gives the journal a change to undo.
        record.put(Setting("", "name", new.name))
        told = say("history.class-renamed", name=old.name, other=new.name)
        journal.log(record, told, None, **{OLD_NAME: old.name, NEW_NAME: new.name})
    return new


def set_undone(gradebook: Gradebook, entry: JournalEntry, is_undone: bool) -> Classroom:
    """Undo or redo any action, a renaming of the class included. Returns the class as it is then named."""
    gradebook.set_undone(entry.id, is_undone)
    if OLD_NAME not in entry.place or bool(entry.undo_rank) == is_undone:
        return gradebook.classroom
    try:
        return _move(gradebook.classroom, entry.place[OLD_NAME if is_undone else NEW_NAME])
    except (Refusal, OSError):
        gradebook.set_undone(entry.id, not is_undone)
        raise


def delete_class(classroom: Classroom) -> str:
    """Put a class aside, whole. Returns the name under which it can be restored."""
    if not classroom.name:
        raise Refusal(say("refusal.unnamed-class"))
    name = unused(classroom.name[:54], "{} ({})", deleted_classes(classroom))
    bin_folder = classroom.root / CLASSES / DELETED
    bin_folder.mkdir(exist_ok=True)
    classroom.folder.rename(bin_folder / name)
    return name


def deleted_classes(classroom: Classroom) -> list[str]:
    """The names of the deleted classes of this class's course."""
    return class_names_in(classroom.root / CLASSES / DELETED)


def restore_class(classroom: Classroom) -> Classroom:
    """Bring back the deleted class of this name. It gets a number if another class has taken the name."""
    if classroom.name not in deleted_classes(classroom):
        raise Refusal(say("desk.error.no-class", name=classroom.name))
    taken = [each.name for each in Classroom.all_in(classroom.root)]
    restored = Classroom(classroom.root, unused(classroom.name, "{} ({})", taken))
    (classroom.root / CLASSES / DELETED / classroom.name).rename(restored.folder)
    return restored


def _move(classroom: Classroom, name: str) -> Classroom:
    renamed = Classroom(classroom.root, checked_name(name))
    if not (classroom.name and renamed.name):
        raise Refusal(say("refusal.unnamed-class"))
    holder = Classroom.named(classroom.root, name)
    if holder != classroom and holder.folder.exists():
        raise Refusal(say("refusal.class-exists", name=holder.name))
    classroom.folder.rename(renamed.folder)
    return renamed
