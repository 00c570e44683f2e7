// The titles by which students know the course's files.
import { isNotebook, sourceOf } from "./files.js";

/** The pages that the outline lists, as { path, title }. */
export function listedPages({ guide, pages, stages }) {
  return [guide, ...pages, ...stages.flatMap(({ lessons, assignment }) => [...lessons, assignment])].filter(Boolean);
}

/** A file's title for students. A file that they made or brought keeps the name that they gave it. */
export function titleOf(site, path) {
  const { course, folder, say } = site;
  const listed = listedPages(course.outline).find((page) => page.path === path);
  if (listed) return listed.title;
  const kept = folder.keptAs(path);
  if (kept && kept.of !== path && titleOf(site, kept.of) !== kept.of) {
    // What was added to the name, such as "_other_tab_2", tells one version from another.
    const label = path.replace(/\.\w+$/, "").slice(kept.of.replace(/\.\w+$/, "").length).replaceAll("_", " ").trim();
    return say("site.kept-title", { title: titleOf(site, kept.of), label });
  }
  // A notebook of a stage that is no longer open is not in the outline.
  const model = folder.known.get(path);
  if (!isNotebook(model) || model.content.metadata?.autograder?.name !== path) return path;
  const texts = model.content.cells.filter((cell) => cell.cell_type === "markdown").map(sourceOf);
  return texts.join("\n").match(/^#+ +(.+)$/m)?.[1].replace(/\*\*|`/g, "") ?? path;
}

/** How a sentence names a file: by its title, unless the list of files is on screen. */
export function nameOf(site, path) {
  const title = site.shell.showsFiles ? path : site.titleOf(path);
  return title === path ? path : site.say("site.quoted", { title });
}

/** How a sentence names several files. Titles are long, so fewer of them are given. */
export function namesOf(site, paths) {
  const most = site.shell.showsFiles ? 4 : 2;
  const names = paths.map((path) => nameOf(site, path));
  if (names.length <= most + 1) return names.join(", ");
  return site.say("site.and-others", { files: names.slice(0, most).join(", "), others: names.length - most });
}
