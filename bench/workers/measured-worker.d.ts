/** The bundle that a wrapper stands around. stage.ts supplies it. */
declare module "measured-worker" {
  const worker: Required<ExportedHandler>;
  export default worker;
}
