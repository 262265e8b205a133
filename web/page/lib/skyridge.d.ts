/**
 * The flags of the `skyridge` command without their dashes, and `world` for a world's address:
 * `{ seed: 7, sun: [260, 5], "no-hud": true }`, or the same as a query string.
 */
export type Settings = Record<string, string | number | number[] | boolean | undefined> | URLSearchParams | string;

/** Where the camera is, and how the world is shown. */
export interface View {
  /** x, y and altitude; or latitude, longitude and altitude if `isGeographic`. */
  at: number[];
  isGeographic: boolean;
  /** Heading, pitch and roll in degrees. */
  look: number[];
  fov: number;
  /** Azimuth and elevation in degrees. */
  sun: number[];
  style: "smooth" | "classic";
  showsInstruments: boolean;
  isTouring: boolean;
  isPaused: boolean;
  /** Finer land is on its way. */
  isLoading: boolean;
  /** How many have been drawn of this world. */
  frames: number;
}

/** The world that is shown. */
export interface World {
  /** Those that it was opened with. */
  settings: URLSearchParams;
  /** Some of it comes from `openFiles`, so no link can lead to it. */
  hasFiles: boolean;
  /** The lowest and the highest, unless the land has no end. */
  altitudes?: number[];
  water?: number;
  latitude?: number;
  /** The names that `landscape` takes. */
  landscapes: string[];
}

export interface Events {
  /** A world has its first frame. */
  open: CustomEvent<World>;
  /** Long work, with the share that is done where that is known; `null` when it has ended. */
  progress: CustomEvent<{ text: string; share?: number } | null>;
  /** What the command would write to the terminal. An error that rejects a promise is not told here. */
  message: CustomEvent<{ kind: "note" | "warning" | "error"; text: string }>;
  /** A key has made a file: F2 a picture, or K a path. */
  file: CustomEvent<File>;
}

/** A flight over terrain, which fills an element. Nothing is shown until a world is opened. */
export class Skyridge extends EventTarget {
  constructor(parent: HTMLElement);
  /** Takes the keys while it has the focus. */
  readonly element: HTMLElement;
  get world(): World | undefined;
  /**
   * Opens a world: the built-in one, without settings. The last world stays until this one has a frame, and for
   * good if it fails. A load that is still running rejects with an `AbortError`; `openFiles` and `change` wait for it.
   */
  open(settings?: Settings): Promise<void>;
  /**
   * Opens a heightmap with its colour map, elevation files or a world with its art, or adds a track or labels to
   * this world. A map's keys are paths. Nothing is uploaded.
   */
  openFiles(files: Iterable<File> | Map<string, Blob>, settings?: Settings): Promise<void>;
  /** Loads the same land with other settings, such as `landscape` or `water`, and flies on unless they place the camera. `false` removes one. */
  change(settings: Settings): Promise<void>;
  /** Changes what needs no loading. */
  set(changes: Partial<Pick<View, "sun" | "style" | "showsInstruments" | "isPaused">>): void;
  /** Hands the camera to the tour. */
  tour(): void;
  view(): Promise<View>;
  /** The settings that open the present view. */
  settings(): Promise<URLSearchParams>;
  /** An anti-aliased PNG, by default at the size on screen. */
  picture(options?: { width?: number; height?: number; samples?: number }): Promise<Blob>;
  /** A Game Boy Advance ROM that flies over this world; of land without an end, the 20 km round the camera. */
  rom(): Promise<Blob>;
  /** Ends the flight, and removes the element. */
  close(): void;
  addEventListener<K extends keyof Events>(
    type: K,
    listener: (event: Events[K]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...parameters: Parameters<EventTarget["addEventListener"]>): void;
}
