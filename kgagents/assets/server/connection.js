// The web page's line to its server. `onLocked(isLocked)` hears whether the token is good.
function connect(onLocked) {
  let [wasGood, megabytes] = [false, Infinity];
  // A header holds bytes, so the token goes as those of its UTF-8.
  const token = () => String.fromCharCode(...new TextEncoder().encode(sessionStorage.getItem("token") ?? ""));

  function bodyOf(values) {
    const text = JSON.stringify(values);
    const size = new Blob([text]).size / 2 ** 20;
    if (size <= megabytes) return text;
    throw new Error(`That is ${size.toFixed(size < 1 ? 3 : 1)} MB, and this server takes ${megabytes} MB at a time. Send less, or raise server.max_request_mb.`);
  }

  async function request(path, sent) {
    const isJson = sent && !(sent instanceof FormData);
    const headers = { ...(token() && { Authorization: `Bearer ${token()}` }), ...(isJson && { "Content-Type": "application/json" }) };
    const reply = await fetch(path, { headers, ...(sent && { method: "POST", body: isJson ? bodyOf(sent) : sent }) }).catch(() => {
      throw new Error("The server cannot be reached.");
    });
    onLocked(reply.status === 401);
    if (reply.status === 401) {
      const message = wasGood ? "The server's token has changed. Enter the new one." : token() && "That token is wrong.";
      wasGood = false;
      throw new Error(message);
    }
    wasGood = true;
    if (reply.ok) return reply.json();
    const { detail } = await reply.json().catch(() => ({ detail: `The server answered ${reply.status}.` }));
    throw new Error(detail[0]?.msg ?? detail);
  }

  // Closing the socket stops the run, and also a connection that is still being made.
  function stream(asked, signal, onStep) {
    const [body, encoded] = [bodyOf(asked), btoa(token()).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")];
    const socket = new WebSocket(new URL("live", location.href.replace(/^http/, "ws")), encoded ? ["kgagents", `bearer.${encoded}`] : []);
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      socket.onopen = () => socket.send(body);
      // A browser does not say why a socket was refused, so a plain request finds out.
      socket.onclose = () => request("config").then(() => reject(new Error("The connection to the server was lost.")), reject);
      socket.onmessage = ({ data }) => {
        const event = JSON.parse(data);
        if (event.type === "output") resolve(event);
        else if (event.step || event.writing) (onStep(event.step, event.writing), socket.send("{}"));
        else reject(new Error(event.error));
      };
    }).finally(() => ((socket.onclose = null), socket.close()));
  }

  return {
    request,
    stream,
    async config() {
      const config = await request("config");
      megabytes = config.max_request_mb;
      return config;
    },
  };
}
