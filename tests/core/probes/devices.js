const QUESTIONS = {
  adapter: () => navigator.gpu.requestAdapter(),
  battery: () => navigator.getBattery(),
  cameras: () => navigator.mediaDevices.enumerateDevices(),
  codec: () => navigator.mediaCapabilities.decodingInfo({ type: "file", audio: { contentType: "audio/mpeg" } }),
  headset: () => navigator.xr.isSessionSupported("immersive-vr"),
  layout: () => navigator.keyboard.getLayoutMap(),
  microphone: () => navigator.mediaDevices.getUserMedia({ audio: true }),
  place: () => new Promise((...settlers) => navigator.geolocation.getCurrentPosition(...settlers)),
  platform: () => navigator.userAgentData.getHighEntropyValues(["platformVersion"]),
};
for (const [name, ask] of Object.entries(QUESTIONS)) probe(name, async () => (await outcome(ask)) === "ok");
