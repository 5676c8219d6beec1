// Brings the home page's boxing card to life.

import { createExhibition } from '../boxing/exhibition.js';
import { createStage } from '../boxing/stage.js';
import { byId } from '../page/elements.js';

createStage(byId('canvas', HTMLCanvasElement)).show(createExhibition());
