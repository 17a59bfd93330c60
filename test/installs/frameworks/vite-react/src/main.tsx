import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Found } from "./found.tsx";

createRoot(document.getElementById("root") as Element).render(
  <StrictMode>
    <Found />
  </StrictMode>,
);
