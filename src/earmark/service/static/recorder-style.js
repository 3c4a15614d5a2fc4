// The recorder's looks. A constructed sheet needs no exception in the host's security policy.

export const sheet = new CSSStyleSheet();

sheet.replaceSync(`
:host {
  --_accent: var(--earmark-accent, #0f6b62);
  --_alert: var(--earmark-alert, #b3261e);
  --_on-accent: var(--earmark-on-accent, #fff);
  --_well: color-mix(in srgb, currentColor 5%, transparent);
  --_line: color-mix(in srgb, currentColor 16%, transparent);
  --_edge: color-mix(in srgb, currentColor 55%, transparent);
  --_faint: color-mix(in srgb, currentColor 75%, transparent);
  display: grid;
  gap: 0.9rem;
  container-type: inline-size;
}
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }
p { margin: 0; }
:focus-visible { outline: 3px solid var(--_accent); outline-offset: 2px; }

.script { padding: 1rem clamp(12px, 3cqi, 1.25rem); border-radius: 0.75rem; background: var(--_well); }
.caption { margin-bottom: 0.5rem; color: var(--_faint); font-size: 0.875rem; }
.digits { display: flex; gap: min(1cqi, 0.5rem); direction: ltr; font-size: min(8.5cqi, 2.6rem); font-weight: 700; }
.digits span { display: grid; flex: 1; place-items: center; height: 1.7em; border: 1px solid var(--_line); border-radius: 0.5rem; background: var(--earmark-surface, transparent); }
.digits span:nth-child(4) { margin-right: 0.35em; }
.digits span:empty::after { content: ""; width: 0.5rem; height: 0.5rem; border-radius: 50%; background: var(--_line); }

.level { display: flex; align-items: center; gap: 0.9rem; }
canvas { flex: 1; width: 0; height: 2.75rem; color: var(--_edge); }
.clock { color: var(--_faint); font-variant-numeric: tabular-nums; white-space: nowrap; }
progress { width: 100%; height: 0.5rem; overflow: hidden; border: 0; border-radius: 1rem; background: var(--_line); appearance: none; }
progress::-webkit-progress-bar { background: none; }
progress::-webkit-progress-value { background: var(--_accent); }
progress::-moz-progress-bar { background: var(--_accent); }

.actions { display: flex; flex-wrap: wrap; gap: 0.6rem; }
button, ::slotted([slot="action"]) { flex: 1 1 10rem; }
button { min-height: 52px; padding: 0.4rem 16px; border: 1px solid var(--_edge); border-radius: 0.6rem; background: none; color: inherit; font: inherit; font-weight: 600; cursor: pointer; }
button:hover { background: var(--_well); }
button[aria-disabled="true"] { opacity: 0.65; cursor: progress; }
button.record { display: flex; align-items: center; justify-content: center; gap: 0.6rem; border-color: transparent; background: var(--_accent); color: var(--_on-accent); }
.record:hover { filter: brightness(1.1); }
.record::before { content: ""; flex: none; width: 0.8rem; height: 0.8rem; border-radius: 50%; background: currentColor; }
:host([state="recording"]) canvas { color: var(--_accent); }
:host([state="recording"]) .record { background: var(--_alert); }
:host([state="recording"]) .record::before { border-radius: 2px; }

.message { padding: 0.6rem 1rem; border-radius: 0.6rem; background: var(--_well); }
/* Not hidden, or what is put in it goes unannounced. */
.message:empty { position: absolute; padding: 0; }
`);
