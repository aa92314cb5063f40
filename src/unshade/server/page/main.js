// Start the page. Each module wires up its own part as it is imported.

import { loadChoices } from "./settings.js";
import "./stage.js";
import "./copying.js";
import "./downloads.js";
import "./boxes.js";
import "./teaching.js";
import { acceptFiles } from "./intake.js";
import { showError } from "./status.js";

acceptFiles(loadChoices().catch(showError));
