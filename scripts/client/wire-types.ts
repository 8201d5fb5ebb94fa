// Makes the plain twin of client/wire.ts from the OpenAPI document.
import { compile, type JSONSchema } from "json-schema-to-typescript";

type Reference = { $ref: string };
type Content = { content: { "application/json": { schema: Reference } } };
type Parameter = { name: string; required?: boolean; description: string; schema: JSONSchema };
type ObjectSchema = { properties: Record<string, JSONSchema>; required?: string[] };

interface SpecOperation {
  summary: string;
  parameters?: (Parameter | Reference)[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

export interface Spec {
  info: { title: string; version: string };
  paths: Record<string, Record<string, SpecOperation>>;
  components: Record<string, Record<string, object>> & { schemas: Record<string, ObjectSchema> };
}

const schemaNamed = (name: string): Reference => ({ $ref: `#/components/schemas/${name}` });

function objectOf(
  properties: ObjectSchema["properties"],
  required = Object.keys(properties),
): JSONSchema {
  // The type `{}` would take any field.
  if (Object.keys(properties).length === 0) return { tsType: "{ [field: string]: never }" };
  return { type: "object", properties, required };
}

export function wireTypesOf({ paths, components }: Spec): Promise<string> {
  function resolve<Part extends object>(part: Part | Reference): Part {
    if (!("$ref" in part)) return part;
    const [, , section = "", name = ""] = part.$ref.split("/");
    return components[section]?.[name] as Part;
  }
  const jsonIn = (message?: Content): ObjectSchema =>
    resolve<ObjectSchema>(message?.content["application/json"].schema ?? { properties: {} });

  function routeOf({
    summary,
    parameters = [],
    requestBody,
    responses,
  }: SpecOperation): JSONSchema {
    const body = jsonIn(requestBody);
    // The client makes the key.
    const { idempotency_key: key, ...fields } = body.properties;
    const required = (body.required ?? []).filter((name) => name in fields);
    for (const { name, schema, description, ...parameter } of parameters.map(resolve<Parameter>)) {
      fields[name] = { ...schema, description };
      if (parameter.required) required.push(name);
    }

    // Keys that are numbers come in rising order, so the success is first.
    const { data = {}, meta } = jsonIn(Object.values(responses)[0]).properties;
    const isList = meta?.$ref === schemaNamed("PageMeta").$ref;
    const route = objectOf({
      kind: { const: isList ? "list" : key ? "write" : "read" },
      input: objectOf(fields, required),
      data: isList ? (data.items as JSONSchema) : data,
    });
    return { ...route, description: summary };
  }

  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, each]) => [
      `${method.toUpperCase()} ${path}`,
      routeOf(each),
    ]),
  );
  const wire = objectOf({
    routes: objectOf(Object.fromEntries(routes)),
    errorCode: { enum: components.schemas.Problem?.properties.error_code?.enum },
    fieldError: schemaNamed("FieldError"),
    deprecation: schemaNamed("Deprecation"),
  });
  return compile({ ...wire, components }, "Wire", {
    bannerComment: "",
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    undefinedOptionalProperties: true,
  });
}
