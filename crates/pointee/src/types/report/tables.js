// The views that are tables: the summary, the globals, the heap and provenance.

const isUnknown = (evidence) => evidence === "none" || evidence === "conflict";
const tinted = (answer, text) => h("code", { class: answer.confidence, style: { color: "var(--tint)" } }, text);

function summaryView() {
  const { pointers, unknown, evidence } = data.summary;
  const kinds = Object.entries(evidence).sort((a, b) => b[1] - a[1]);
  const bar = (kind, number) =>
    h("div", { class: `bar ${isUnknown(kind) ? "low" : "high"}`, style: { width: `${(400 * number) / kinds[0][1]}px` } });
  const functions = data.functions.filter((it) => it.unknown.length && matches(it.id, it.name));
  const unknownFields = (layout) => layout.fields.filter((field) => isUnknown(field.evidence));
  const structs = data.structs.filter((it) => unknownFields(it).length && matches(it.id, it.name));
  return [
    h("h1", {}, data.source || "A module"),
    faint(`${count(data.functions.length)} functions, ${count(data.structs.length)} structs`),
    h("p", { class: "headline" }, `${pointers ? Math.floor((100 * (pointers - unknown)) / pointers) : 100}%`),
    h("p", {}, `of ${count(pointers)} declared pointers have a type. These are parameters, results, globals, fields and locals.`),
    table(["Evidence", "Pointers", ""], kinds, ([kind, number]) => [kind, count(number), bar(kind, number)]),
    h("h2", {}, "Fields that stayed unknown"),
    table(["Struct", "Fields"], structs, (it) => [
      h("a", { class: "mono", href: route("structs", it.id) }, it.name),
      code(unknownFields(it).map(fieldName).join(", ")),
    ]),
    h("h2", {}, "Parameters, results and locals that stayed unknown"),
    table(["Function", "Pointers"], functions, (it) => [
      functionLink(it.id),
      it.unknown.map((label) => [h("a", { class: "mono", href: route("code", it.id, label) }, label), " "]),
    ]),
    h("h2", {}, "Keys"),
    faint("1 to 6 switch views. / searches, and Enter opens the first match. j and k step through a function's pointers."),
  ];
}

function globalsView() {
  const globals = data.globals.filter((it) => matches(it.id, it.name, it.source));
  const row = (it) => [code(it.name ?? it.id), tinted(it, it.source), grounds(it), place(it.line)];
  return [h("h1", {}, "Globals that hold pointers"), h("p"), table(["Global", "Type", "Evidence", "Source"], globals, row)];
}

function heapView() {
  const sites = data.functions
    .flatMap((owner) => owner.allocations.map(([text, site]) => ({ owner, text, site })))
    .filter(({ owner, text, site }) => matches(owner.name, text, site.allocator));
  const row = ({ owner, text, site }) => [
    functionLink(owner.id, site.id),
    code(site.allocator),
    tinted(site, text),
    site.conflicts.length ? `conflict: ${site.conflicts.join(", ")}` : grounds(site),
    place(site.line),
  ];
  return [h("h1", {}, "Heap allocations"), h("p"), table(["Function", "Allocator", "Allocates", "Evidence", "Source"], sites, row)];
}

function provenanceView() {
  const findings = data.findings.filter((it) => matches(it.kind, it.function, it.message));
  const row = (it) => [it.kind, functionLink(it.function, it.value), [code(it.value), " ", it.message], place(it.line)];
  return [h("h1", {}, "Provenance"), h("p"), table(["Kind", "Function", "Finding", "Source"], findings, row)];
}
