// The bank, as `pensieve/page/data.py` wrote it.

const bank = JSON.parse(document.getElementById("page:data").textContent);
const notesById = new Map(bank.notes.map((note) => [note.id, note]));

// In the order of the sidebar.
const TYPES = {
  mental_model: { name: "Model", group: "Models", colour: "#7c4dff" },
  maxim: { name: "Maxim", group: "Maxims", colour: "#e5484d" },
  decision: { name: "Decision", group: "Decisions", colour: "#f0932b" },
  pipeline: { name: "Pipeline", group: "Pipelines", colour: "#12a594" },
  knowledge: { name: "Knowledge", group: "Knowledge", colour: "#2f7de1" },
  slow: { name: "Slow note", group: "Slow notes", colour: "#c9b400" },
  observation: { name: "Observation", group: "Observations", colour: "#c45ab3" },
  world: { name: "Fact", group: "Facts", colour: "#8895a7" },
  experience: { name: "Experience", group: "Experiences", colour: "#a18a6b" },
};

const isFact = (note) => note.type === "world" || note.type === "experience";
const notesOfType = (type) => bank.notes.filter((note) => note.type === type && !note.retired);

/** A record's title without its own number, as in "ADR-7: Queues" or "7. Queues". */
function unnumberedTitle({ title, number }) {
  if (number === null) return title;
  const parting = String.raw`(?:[.:]\s|[、：]|\s[-–—]\s)\s*`;
  const prefix = new RegExp(`^(?:[A-Z]{2,5}[-_ ]?)?0*${number}${parting}`, "u");
  return title.replace(prefix, "") || title;
}
