// Calls to the server.

export async function call(method, path, body, signal) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(`api/${path}`, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: isJson ? { "Content-Type": "application/json" } : {},
  }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is twinbit still running?");
  });
  const hasJson = response.headers.get("Content-Type") === "application/json";
  const answer = hasJson ? await response.json() : null;
  if (!response.ok) throw new Error(answer?.error ?? response.statusText);
  return answer;
}
