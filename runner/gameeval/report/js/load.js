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

export function frameUrl(name) {
  return `${DATA_FOLDER}/frames/${name}.png`;
}
