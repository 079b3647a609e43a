/** Something that is done to the application, or to what it needs, and undone afterwards. */
export interface Fault<How = void> {
  apply(how: How): Promise<void>;
  undo(): Promise<void>;
  isApplied(): boolean | Promise<boolean>;
  /** Whether undoing it takes a running application. Otherwise the application may need it undone to start. */
  readonly needsApplication?: boolean;
}
