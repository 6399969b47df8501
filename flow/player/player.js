// Plays what playback.py put in the page. Text is only ever set as text.
const $ = id => document.getElementById(id);
const run = JSON.parse($("run").textContent), {clips, mesh, lessons} = run;
const SIDES = [["north", 0, -1], ["east", 1, 0], ["south", 0, 1], ["west", -1, 0]];
const SECONDS_PER_CLIP = 8, LEAST_STEPS_PER_SECOND = 6, SECONDS_BETWEEN_CLIPS = 1.5;
const number = value => value.toLocaleString("en-US");
const percent = fraction => `${(100 * fraction).toFixed(1)}%`;
let clip, step, timer = 0;

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// The mesh. A square has a count for each side and then for each phase, in each step.

const squares = [], each = mesh && SIDES.length + mesh.phases.length;

function drawMesh() {
  const {width, height, tiles} = mesh, svg = $("mesh");
  const [columns, rows] = [width, height].map(pns => Math.ceil(pns / tiles));
  const hasText = Math.max(columns, rows) <= 5, half = hasText ? 30 : 27, thick = hasText ? 6 : 11;
  const wide = Math.max(columns, 2.6) * 100;
  svg.setAttribute("viewBox", `${(columns - 1) * 50 - wide / 2} -92 ${wide} ${rows * 100 + 28}`);
  add(svg, "rect", {x: -30, y: -90, width: 60, height: 20, rx: 5, fill: "var(--waiting)"});
  if (hasText) add(svg, "text", {y: -80}, "host port");
  for (let at = 0; at < columns * rows; at++) {
    const x = at % columns, y = Math.floor(at / columns);
    const group = add(svg, "g", {transform: `translate(${100 * x} ${100 * y})`});
    const box = {x: -half, y: -half, width: 2 * half, height: 2 * half, rx: 8};
    const outline = add(group, "rect", {...box, fill: "var(--waiting)"});
    const fill = add(group, "rect", {...box, class: "pn"});
    const links = SIDES.map(([side, dx, dy], turn) => {
      if (!(x + dx >= 0 && x + dx < columns && y + dy >= 0 && y + dy < rows) && at + turn) return;
      const arrow = add(group, "path", {
        d: `M${half + 3} 2H${90 - half}l7 ${thick / 2}-7 ${thick / 2}H${half + 3}z`,
        transform: `rotate(${90 * turn - 90})`,
      });
      const place = {x: 50 * dx - 21 * dy, y: 50 * dy + 17 * dx};
      return {side, arrow, title: add(arrow, "title"), text: hasText && add(group, "text", place)};
    });
    squares.push({
      name: `${x * tiles},${y * tiles}`, outline, fill, links, title: add(fill, "title"),
      text: hasText && add(group, "text"),
      pns: Math.min(tiles, width - x * tiles) * Math.min(tiles, height - y * tiles),
      isDead: tiles == 1 && mesh.dead.some(dead => dead[0] == x && dead[1] == y),
      holds: pn => Math.floor(pn[0] / tiles) == x && Math.floor(pn[1] / tiles) == y,
    });
  }
}

// Running totals, with a row of zeros for clock 0. Nothing waits, so the first paint is whole.
function totalsOf(counts) {
  const steps = counts.split(",").map(Number);
  const row = squares.length * each, totals = new Float64Array(row + steps.length);
  steps.forEach((count, at) => totals[row + at] = totals[at] + count);
  return totals;
}

const total = (at, square, bit) => clip.totals[(at * squares.length + square) * each + bit];
const during = (at, square, bit) => at && total(at, square, bit) - total(at - 1, square, bit);
const everywhere = (at, bit) => squares.reduce((sum, _, square) => sum + during(at, square, bit), 0);
const wordsIn = at => SIDES.reduce((sum, _, side) => sum + everywhere(at, side), 0);
const lengthOf = at => at ? clip.ends[at] - clip.ends[at - 1] : 1;

function showMesh(fault) {
  const isTraced = clip.ends[step] <= clip.traced;
  squares.forEach((square, at) => {
    const spent = mesh.phases.map((_, phase) => during(step, at, SIDES.length + phase));
    const most = Math.max(...spent), share = most / lengthOf(step) / square.pns;
    const idle = square.isDead ? "dead" : isTraced ? "waiting" : "";
    const phase = most ? mesh.phases[spent.indexOf(most)] : idle;
    square.fill.setAttribute("fill", most ? `var(--${phase})` : square.isDead ? "#0a101c" : "#0000");
    square.fill.setAttribute("opacity", most ? Math.min(1, 0.55 + 0.45 * share) : 0.8);
    square.outline.classList.toggle("fault", Boolean(fault?.pn && square.holds(fault.pn)));
    square.title.textContent = `PN ${square.name}: ${phase}`;
    if (square.text) square.text.textContent = phase, square.text.classList.toggle("busy", most > 0);
    square.links.forEach((link, side) => {
      if (!link) return;
      const words = total(step, at, side), state = during(step, at, side) ? "moving" : "";
      link.arrow.setAttribute("class", `link ${words ? state : "unused"}`);
      link.title.textContent = `${square.name} to the ${link.side}: ${number(words)} words so far`;
      if (link.text) link.text.textContent = words < 1e4 ? words || "" : `${Math.round(words / 1e3)}k`;
    });
  });
  const words = wordsIn(step);
  $("doing").textContent = !clip.traced ? "the trace ended before this" : !isTraced ? `the trace ends at clock ${number(clip.traced)}`
    : `${number(words)} word hop${words == 1 ? "" : "s"} in this step`;
}

// The share of PNs in each phase, stacked, over a strip that shows when words move.
function drawTimeline() {
  const svg = $("timeline"), x = at => 1000 * clip.ends[at] / clip.ends.at(-1);
  const bar = (at, top, height) => `M${x(at - 1)} ${top}H${x(at)}v${height}H${x(at - 1)}z`;
  svg.replaceChildren();
  if (mesh) {
    const tops = clip.ends.map(() => 82), pns = mesh.width * mesh.height;
    mesh.phases.forEach((name, phase) => {
      const bars = clip.ends.map((_, at) => {
        const height = 76 * everywhere(at, SIDES.length + phase) / lengthOf(at) / pns;
        return height ? bar(at, tops[at] -= height, height) : "";
      });
      add(svg, "path", {d: bars.join(""), fill: `var(--${name})`, opacity: 0.8});
    });
    const moves = clip.ends.map((_, at) => wordsIn(at) ? bar(at, 88, 12) : "");
    add(svg, "path", {d: moves.join(""), fill: "var(--words)"});
  } else add(svg, "rect", {y: 35, width: 1000, height: 30, fill: "var(--computing)", opacity: 0.8});
  for (const {clock} of clip.frames) {
    const at = x(clip.ends.indexOf(clock)), kind = clock == clip.mismatch?.clock ? "fault" : "";
    add(svg, "line", {x1: at, x2: at, y2: 100, class: kind});
  }
}

// The network: its input and earlier levels at the side of its last level.

function picture(figure, source, name, note = "", place = null) {
  const frame = add(figure, "div", {class: "picture"});
  add(frame, "img", {src: source, alt: name});
  if (place) add(frame, "i", {class: "ring", style: `top:${100 * place[0]}%;left:${100 * place[1]}%`});
  caption(figure, name, note);
}

function caption(figure, name, note) {
  const words = add(figure, "figcaption");
  add(words, "b", {}, name);
  words.append(note);
}

function bars(figure, sums, fault) {
  const values = sums.map(bar => bar[2]), grid = add(figure, "div", {class: "bars"});
  const low = Math.min(0, ...values), span = Math.max(0, ...values) - low || 1;
  for (const [cn, name, sum, fired] of sums) {
    add(grid, "span", {title: name}, name);
    const track = add(grid, "span", {class: cn === fault?.cn ? "fault" : fired ? "fired" : ""});
    const [left, width] = [Math.min(sum, 0) - low, Math.abs(sum)].map(part => percent(part / span));
    add(track, "i", {style: `margin-left:${left};width:${width}`});
    add(grid, "span", {}, number(sum));
  }
}

function showNetwork(seen, fault, isAnswered, isOver) {
  const sides = $("sides"), output = $("output");
  sides.replaceChildren();
  output.replaceChildren();
  const input = add(sides, "figure"), label = clip.label && `labelled ${clip.label}`;
  if (clip.cells.length) {
    const grid = add(input, "div", {class: "cells"});
    for (const text of clip.cells.flat()) add(grid, "span", {title: text}, text);
    caption(input, "Input", label);
  } else picture(input, clip.picture, "Input", label);
  for (let level = 0; level < run.levels; level++) {
    const own = frame => frame.level == level, isLast = level == run.levels - 1;
    const now = seen.findLast(own), frame = now ?? clip.frames.findLast(own);
    if (!frame) continue;
    const figure = isLast ? output : add(sides, "figure"), here = fault?.level === level ? fault : null;
    figure.className = now ? "" : "blank";
    if (frame.sums) {
      bars(figure, frame.sums, here);
      caption(figure, "Class sums", frame.sums.length < run.outputs ? `the greatest of ${number(run.outputs)}` : "");
    } else {
      const name = run.levels > 1 ? `Level ${level}` : now?.cycle === 0 ? "State at the start" : "State";
      const when = now?.cycle && clip.frames.at(-1).cycle > 1 ? ` after update ${now.cycle}` : "";
      picture(figure, frame.picture, name + when, now ? now.note : "not yet computed", here?.place);
    }
  }
  if (clip.stored) picture(add(sides, "figure"), clip.stored, lessons ? "Pattern to learn" : "Stored pattern");
  add(output, "p", {class: `answer ${isAnswered ? clip.verdict : ""}`}, isAnswered ? clip.answer : "");
  const outcome = clip.updated ? "Within the margin: the chip learns from it." : "Clear of the margin: nothing to learn.";
  if (lessons) add(output, "p", {id: "outcome"}, isOver && "updated" in clip ? outcome : "");
}

// Learning: means over the lessons just before each point.

function recent(totals, at) {
  const {ends, window} = lessons;
  const from = Math.max(0, ends.findLastIndex(end => end <= ends[at] - window));
  return (totals[at] - totals[from]) / (ends[at] - ends[from]);
}

function showLessons() {
  const {ends, right, updated} = lessons, svg = $("curve");
  const x = at => 1000 * ends[at] / ends.at(-1), now = ends.findLastIndex(end => end <= clip.number + 1);
  svg.replaceChildren();
  for (const y of [0, 50, 100]) add(svg, "line", {x2: 1000, y1: y, y2: y, opacity: 0.2});
  for (const [totals, colour] of [[updated, "learning"], [right, "right"]]) {
    const points = ends.map((_, at) => `${x(at)},${100 - 100 * recent(totals, at)}`).slice(1);
    const style = `stroke:var(--${colour})`;
    add(svg, "polyline", {points: points.join(" "), style, opacity: 0.3});
    add(svg, "polyline", {points: points.slice(0, now).join(" "), style});
  }
  add(svg, "line", {x1: x(now), x2: x(now), y2: 100, style: "stroke:#fff"});
  $("progress").textContent = !now ? "" : `${percent(recent(right, now))} of recent ${lessons.measure}`
    + ` · ${number(updated[now])} of ${number(ends[now])} lessons were within the margin`;
}

// The controls.

let drawn;

function show(wanted) {
  step = Math.max(0, Math.min(clip.ends.length - 1, wanted));
  const clock = clip.ends[step], clocks = clip.ends.at(-1), isOver = clock == clocks;
  const seen = clip.frames.filter(frame => frame.clock <= clock);
  const next = clip.frames.find(frame => frame.clock > clock);
  // The CN and the PN are marked for as long as the update in which they went wrong is on show.
  const since = clip.mismatch?.clock;
  const fault = since <= clock && !seen.some(frame => frame.clock > since) ? clip.mismatch : null;
  const isAnswered = clock >= (clip.answered ?? clocks);
  const now = [clip.number, seen.length, Boolean(fault), isAnswered, isOver].join();
  if (now != drawn) showNetwork(seen, fault, isAnswered, isOver);
  drawn = now;
  if (mesh) showMesh(fault);
  let doing = isAnswered ? "answered" : next?.cycle > 1 ? `on to update ${next.cycle}` : "";
  if (lessons) doing = isOver ? "taught" : isAnswered ? "the lesson" : "asked first";
  if (isOver && !clip.answered) doing = "no answer came";
  const position = `${lessons ? "Lesson" : "Vector"} ${number(clip.number)} · clock ${number(clock)} of ${number(clocks)}`;
  $("position").textContent = position + (doing && ` · ${doing}`);
  $("slider").value = clock;
  $("slider").setAttribute("aria-valuetext", position);
}

function choose(index, clock = 0) {
  clip = clips[Math.max(0, Math.min(clips.length - 1, index))];
  [...$("clips").children].forEach((button, at) => {
    button.setAttribute("aria-current", clips[at] == clip);
    if (clips[at] == clip) $("clips").scrollLeft = button.offsetLeft - $("clips").offsetLeft - 100;
  });
  if (mesh) clip.totals ??= totalsOf(clip.counts);
  $("slider").max = clip.ends.at(-1);
  drawTimeline();
  if (lessons) showLessons();
  seek(clock);
}

const seek = clock => show(clip.ends.findIndex(end => end >= Math.min(clock, clip.ends.at(-1))));

function setPlaying(isPlaying) {
  cancelAnimationFrame(timer);
  timer = 0;
  $("play").setAttribute("aria-label", isPlaying ? "Pause" : "Play");
  $("play").querySelector("path").setAttribute("d", isPlaying ? "M3 2h4v12H3zM9 2h4v12H9z" : "M4 2v12l10-6z");
  if (!isPlaying) return;
  if (step == clip.ends.length - 1) show(0);
  let place = step, before;
  const advance = time => {
    const last = clip.ends.length - 1, rate = Math.max(LEAST_STEPS_PER_SECOND, last / SECONDS_PER_CLIP);
    place += rate * Math.min(0.25, (time - (before ?? time)) / 1000);
    before = time;
    if (Math.min(last, Math.floor(place)) != step) show(Math.floor(place));
    if (step == last && clip == clips.at(-1)) return setPlaying(false);
    if (place > last + rate * SECONDS_BETWEEN_CLIPS) choose(clips.indexOf(clip) + 1), place = 0;
    timer = requestAnimationFrame(advance);
  };
  timer = requestAnimationFrame(advance);
}

const pausing = action => (...values) => (setPlaying(false), action(...values));
const marks = () => clip.frames.map(frame => frame.clock);
const actions = {
  play: () => setPlaying(!timer),
  back: pausing(() => show(step - 1)),
  forward: pausing(() => show(step + 1)),
  earlier: pausing(() => seek(marks().findLast(clock => clock < clip.ends[step]) ?? 0)),
  later: pausing(() => seek(marks().find(clock => clock > clip.ends[step]) ?? Infinity)),
};
const keys = {
  " ": actions.play, ArrowLeft: actions.back, ArrowRight: actions.forward,
  PageUp: actions.earlier, PageDown: actions.later,
  Home: pausing(() => seek(0)), End: pausing(() => seek(Infinity)),
  "[": pausing(() => choose(clips.indexOf(clip) - 1)), "]": pausing(() => choose(clips.indexOf(clip) + 1)),
};
const toMismatch = pausing(() => choose(clips.length - 1, clips.at(-1).mismatch.clock));

if (mesh) drawMesh();
for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
[...$("clips").children].forEach((button, at) => button.onclick = () => {
  choose(at, timer ? 0 : Infinity);
  setPlaying(Boolean(timer));
});
$("slider").oninput = pausing(event => seek(event.target.valueAsNumber));
if (lessons) $("curve").onclick = pausing(event => {
  const box = $("curve").getBoundingClientRect();
  const far = clips.map(one => Math.abs(one.number - lessons.ends.at(-1) * (event.clientX - box.left) / box.width));
  choose(far.indexOf(Math.min(...far)), Infinity);
});
// In a longer page the keys also scroll, so there they are the player's only while it has the focus.
$("player").tabIndex = -1;
($("facts") ? document : $("player")).addEventListener("keydown", event => {
  const pressesButton = event.key == " " && event.target.matches("button");
  if (!keys[event.key] || pressesButton || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
});
if ($("to-mismatch")) ($("to-mismatch").onclick = toMismatch)();
else if (run.autoplay && !matchMedia("(prefers-reduced-motion)").matches) choose(0), setPlaying(true);
else choose(0, Infinity);
