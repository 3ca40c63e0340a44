const DATA_FOLDER = "report-data";

/** A page opened from disk may not fetch, so each data file is a script that leaves its data on its tag. */
export function loadData(name) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = `${DATA_FOLDER}/${name}.js`;
    script.onload = script.onerror = () => {
      script.remove();
      if (script.payload) resolve(script.payload);
      else
        reject(new Error(`${DATA_FOLDER}/${name}.js is missing or damaged. Copy the report's whole folder.`));
    };
    document.head.append(script);
  });
}

export async function loadEpisode({ id, key }) {
  const trace = await loadData(`episodes/${id}`);
  if (JSON.stringify(trace.key) !== JSON.stringify(key)) {
    throw new Error("This report has been rewritten since it was opened. Reload the page.");
  }
  // The file leaves out a state that has not changed.
  trace.steps.forEach(({ host }, step) => {
    if (host && !("state" in host)) host.state = trace.steps[step - 1].host.state;
  });
  return trace;
}

export function frameUrl(name) {
  return `${DATA_FOLDER}/frames/${name}.png`;
}
