import { country, email, fields, rule, text } from "#core";

const US_POSTAL_CODE = /^\d{5}([- ]?\d{4})?$/;

export const Customer = fields({
  name: text("The recipient: a person or a company", { max: 200 }).optional(),
  email: email("One e-mail address").optional(),
  phone: text("Phone number", { max: 40 }).optional(),
  address: text("Street address", { max: 500 }).optional(),
  city: text("City", { max: 100 }).optional(),
  state: text("State or region", { max: 100 }).optional(),
  country: country(),
  postal_code: text("Required when 'country' is US, as 5 or 9 digits. Ask, never guess", {
    max: 20,
    example: "94107",
    trim: true,
  }).optional(),
})
  .check(
    rule(({ country, postal_code }, report) => {
      if (country !== "US") return;
      if (postal_code === undefined) report(["postal_code"], "required_conditional", "is missing");
      else if (typeof postal_code === "string" && !US_POSTAL_CODE.test(postal_code)) {
        report(["postal_code"], "invalid_format", "is not a US postal code");
      }
    }),
  )
  .meta({ id: "Customer" });
