// Joins the recorder to this application's server.

const recorder = document.querySelector("earmark-recorder");

// Asked for at the press of the button, since digits last a minute from when an attempt opens.
recorder.getAttempt = async () => {
  document.querySelector(".error")?.remove();
  const response = await fetch("/voice/attempt", { method: "POST" });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
};

// The event's verdict is not passed on. The server asks Earmark, and its next page tells.
recorder.addEventListener("earmark-end", (event) => {
  event.preventDefault();
  document.forms.result.submit();
});
